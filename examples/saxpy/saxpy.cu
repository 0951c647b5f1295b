// y = a * x + y. One function serves the GPU and the CPU, so the arithmetic is checked
// on a machine without a GPU too.
#include "../report.h"

constexpr int count = 1024;

__host__ __device__ inline float axpy(float a, float x, float y)
{
	return a * x + y;
}

extern "C" __global__ void saxpy(int n, float a, const float *x, float *y)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		y[i] = axpy(a, x[i], y[i]);
}

static void fill(float *x, float *y)
{
	for (int i = 0; i < count; i++) {
		x[i] = i;
		y[i] = 2 * i + 1;
	}
}

static bool is_right(const float *y)
{
	for (int i = 0; i < count; i++)
		if (y[i] != 5 * i + 1)
			return false;
	return true;
}

static bool on_gpu()
{
	float *x;

	if (cudaMallocHost(&x, 2 * count * sizeof(float)) != cudaSuccess)
		return false;
	fill(x, x + count);
	saxpy<<<count / 256, 256>>>(count, 3, x, x + count);
	return cudaDeviceSynchronize() == cudaSuccess && is_right(x + count);
}

int main()
{
	bool has_gpu = report_platform();
	float x[count], y[count];

	fill(x, y);
	for (int i = 0; i < count; i++)
		y[i] = axpy(3, x[i], y[i]);
	return report_result("CPU", is_right(y)) || (has_gpu && report_result("GPU", on_gpu()));
}
