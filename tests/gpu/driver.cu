// The driver's API alone, with NVRTC and NVML.
#include <cuda.h>
#include <nvml.h>
#include <nvrtc.h>

#include <vector>

#include "expect.h"

static const char source[] =
	"template <int N> __global__ void scale(int *x) { x[threadIdx.x] = N * threadIdx.x; }";

static void note_call(CUstream, CUresult status, void *is_called)
{
	*static_cast<bool *>(is_called) = status == CUDA_SUCCESS;
}

static CUfunction compile()
{
	nvrtcProgram program;
	CUfunction function;
	const char *name;
	CUmodule module;
	size_t size;

	CHECK(nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr));
	CHECK(nvrtcAddNameExpression(program, "scale<3>"));
	CHECK(nvrtcCompileProgram(program, 0, nullptr));
	CHECK(nvrtcGetLoweredName(program, "scale<3>", &name));
	CHECK(nvrtcGetPTXSize(program, &size));

	std::vector<char> ptx(size);

	CHECK(nvrtcGetPTX(program, ptx.data()));
	CHECK(cuModuleLoadData(&module, ptx.data()));
	CHECK(cuModuleGetFunction(&function, module, name));
	return function;
}

int main()
{
	decltype(&cuMemAlloc) allocate;
	CUdeviceptr numbers;
	nvmlDevice_t card;
	CUcontext context;
	CUdevice device;
	bool is_called = false;
	char name[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
	int copy[32];
	void *arguments[] = {&numbers};

	CHECK(cuInit(0));
	CHECK(cuDeviceGet(&device, 0));
	CHECK(cuDevicePrimaryCtxRetain(&context, device));
	CHECK(cuCtxSetCurrent(context));
	CHECK(cuGetProcAddress("cuMemAlloc", (void **)&allocate, CUDA_VERSION, 0, nullptr));
	CHECK(allocate(&numbers, sizeof(copy)));
	CHECK(cuLaunchKernel(compile(), 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
	CHECK(cuStreamAddCallback(nullptr, note_call, &is_called, 0));
	CHECK(cuMemcpyDtoH(copy, numbers, sizeof(copy)));
	EXPECT(is_called && copy[31] == 93);
	CHECK(nvmlInit());
	CHECK(nvmlDeviceGetHandleByIndex(0, &card));
	CHECK(nvmlDeviceGetName(card, name, sizeof(name)));
	printf("%s\nGPU: correct\n", name);
}
