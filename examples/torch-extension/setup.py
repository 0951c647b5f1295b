from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    ext_modules=[CUDAExtension("leaky", ["module.cpp", "leaky.cu"])],
    cmdclass={"build_ext": BuildExtension},
    py_modules=[],
)
