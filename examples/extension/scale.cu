#include "scale.h"

__global__ static void scale(float *numbers, size_t count, float factor)
{
	size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;

	if (i < count)
		numbers[i] *= factor;
}

const char *scale_on_gpu(float *numbers, size_t count, float factor)
{
	size_t size = count * sizeof(float);
	float *copy = nullptr;
	cudaError_t status = cudaMalloc(&copy, size);

	if (status == cudaSuccess)
		status = cudaMemcpy(copy, numbers, size, cudaMemcpyHostToDevice);
	if (status == cudaSuccess) {
		scale<<<count / 256 + 1, 256>>>(copy, count, factor);
		status = cudaGetLastError();
	}
	if (status == cudaSuccess)
		status = cudaMemcpy(numbers, copy, size, cudaMemcpyDeviceToHost);
	cudaFree(copy);
	return status == cudaSuccess ? nullptr : cudaGetErrorName(status);
}
