// Prints the microseconds of a launch, and of a product of 8192 x 8192 floats.
#include <cublas_v2.h>

#include <chrono>

#include "expect.h"

constexpr int side = 8192;

__global__ void nothing()
{
}

template <class Work> static double microseconds_each(int count, Work work)
{
	work();
	CHECK(cudaDeviceSynchronize());

	auto began = std::chrono::steady_clock::now();

	for (int i = 0; i < count; i++)
		work();
	CHECK(cudaDeviceSynchronize());
	return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began)
		       .count() /
	       count;
}

int main()
{
	size_t count = size_t(side) * side;
	float *a, one = 1, zero = 0;
	cublasHandle_t handle;

	CHECK(cudaMalloc(&a, 2 * count * sizeof(float)));
	CHECK(cudaMemset(a, 1, count * sizeof(float)));
	CHECK(cublasCreate(&handle));
	printf("%.3f ", microseconds_each(200000, [] { nothing<<<1, 1>>>(); }));
	printf("%.0f\n", microseconds_each(30, [&] {
		       CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one,
					 a, side, a, side, &zero, a + count, side));
	       }));
}
