#!/usr/bin/env bats
# The manual's recipes that download much.
load ../common
load ../support/manual

setup() {
	enter_work_folder
}

@test "the musllinux recipe makes a wheel for the musl Python" {
	cp -R "$PROJECT/tests/bench/small/." .
	recipe how-to/wheels.md musllinux sh | sh -e
	ls wheelhouse/small-1.0-cp313-cp313-musllinux_1_2_aarch64.whl
}

@test "a wheel is built without cibuildwheel, and its needs can be pinned" {
	cp -R "$PROJECT/examples/extension/." .
	recipe how-to/wheels.md 'Without cibuildwheel' sh | sh -e
	ls wheelhouse/*manylinux_2_28_aarch64.whl
	recipe_box how-to/wheels.md 'Without cibuildwheel'
	same "$(crossbox run -- python3.12 -c 'import casadi, setuptools; print(setuptools.__version__)')" 80.9.0
}

@test "cuDNN merges into the toolkit" {
	recipe_box how-to/build.md 'Add cuBLAS or another CUDA library'
	printf '%s\n' '#include <cudnn.h>' 'int main() { return cudnnGetVersion() != CUDNN_VERSION; }' >main.cu
	crossbox run -- sh -ec 'nvcc main.cu -lcudnn && ./a.out'
}
