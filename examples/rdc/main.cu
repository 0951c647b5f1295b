#include "../report.h"
#include "polynomial.h"

constexpr int count = 256;

__global__ void evaluate(int *values)
{
	values[threadIdx.x] = polynomial(threadIdx.x);
}

static bool are_squares(const int *values)
{
	for (int i = 0; i < count; i++)
		if (values[i] != (i + 1) * (i + 1))
			return false;
	return true;
}

static bool on_gpu()
{
	int *values;

	if (cudaMallocHost(&values, count * sizeof(int)) != cudaSuccess)
		return false;
	evaluate<<<1, count>>>(values);
	return cudaDeviceSynchronize() == cudaSuccess && are_squares(values);
}

int main()
{
	bool has_gpu = report_platform();
	int values[count];

	for (int i = 0; i < count; i++)
		values[i] = polynomial(i);
	return report_result("CPU", are_squares(values)) ||
	       (has_gpu && report_result("GPU", on_gpu()));
}
