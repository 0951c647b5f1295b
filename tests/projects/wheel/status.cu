__global__ void set(int *number)
{
	*number = 1;
}

extern "C" const char *answer()
{
	int count;

	return cudaGetErrorName(cudaGetDeviceCount(&count));
}
