/* Debian spreads the CUDA toolkit over /usr, and hides nvcc behind a script. */
#pragma once

#include "base/arch.h"
#include "base/error.h"

/* Gathers the `usr` folder of such packages into NVIDIA's own shape, which works at any prefix.
 * Does nothing to any other tree. */
int debian_cuda_gather(int root, const struct arch *arch, struct error *err);
