#pragma once

#include <cstddef>

/* Multiplies the numbers on the GPU. Returns NULL, or the name of CUDA's error. */
const char *scale_on_gpu(float *numbers, std::size_t count, float factor);
