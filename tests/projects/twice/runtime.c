/* Uses the toolkit without nvcc. */
#include <cuda_runtime_api.h>

int main(void)
{
	return cudaGetErrorName(cudaSuccess)[0] != 'c';
}
