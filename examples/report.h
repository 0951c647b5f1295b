// What every example prints about where it runs.
#pragma once

#include <climits>
#include <cstdio>
#include <cuda_runtime.h>

// Returns whether there is a GPU to use.
inline bool report_platform()
{
	int version = CUDART_VERSION, devices = 0;

	// Without a driver some runtimes refuse to say; the headers' version then stands.
	if (cudaRuntimeGetVersion(&version) != cudaSuccess)
		version = CUDART_VERSION;
	std::printf("CUDA runtime %d.%d\n", version / 1000, version % 1000 / 10);
	std::printf("char is %s\n", CHAR_MIN == 0 ? "unsigned" : "signed");

	cudaError_t status = cudaGetDeviceCount(&devices);

	if (status == cudaSuccess && devices > 0)
		return true;
	std::printf("found no %s, so only the CPU computes (%s)\n",
		    status == cudaErrorNoDevice ? "GPU" : "CUDA driver", cudaGetErrorName(status));
	return false;
}

// Returns the exit status.
inline int report_result(const char *where, bool is_right)
{
	std::printf("%s: %s\n", where, is_right ? "correct" : "WRONG");
	return is_right ? 0 : 1;
}
