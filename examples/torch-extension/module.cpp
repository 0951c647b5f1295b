#include <torch/extension.h>

at::Tensor leaky(const at::Tensor &input, double slope);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module)
{
	module.def("leaky", leaky, "A leaky rectifier, on the GPU");
}
