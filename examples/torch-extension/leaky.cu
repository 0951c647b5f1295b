#include <ATen/ATen.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

template <typename T> __global__ void rectify(T *numbers, int64_t count, T slope)
{
	int64_t place = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;

	if (place < count && numbers[place] < 0)
		numbers[place] *= slope;
}

at::Tensor leaky(const at::Tensor &input, double slope)
{
	TORCH_CHECK(input.is_cuda(), "leaky takes a tensor on the GPU");

	at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
	int64_t count = output.numel();

	AT_DISPATCH_FLOATING_TYPES(output.scalar_type(), "leaky", [&] {
		rectify<<<count / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
			output.data_ptr<scalar_t>(), count, scalar_t(slope));
	});
	C10_CUDA_KERNEL_LAUNCH_CHECK();
	return output;
}
