#include "twice.h"

__global__ void twice_each(int *numbers)
{
	numbers[threadIdx.x] *= 2;
}

int twice(int number)
{
	return 2 * number;
}

int toolkit_version(void)
{
	return CUDART_VERSION;
}
