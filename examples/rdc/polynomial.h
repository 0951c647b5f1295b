#pragma once

// x * x + 2 * x + 1. It is defined in another file, so the device code has to be linked.
__host__ __device__ int polynomial(int x);
