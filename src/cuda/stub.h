/* A stand-in for the driver's libcuda.so.1, to link against where there is no driver. */
#pragma once

#include "base/arch.h"
#include "base/memory.h"

/* The bytes of a shared object in which each of `names` returns CUDA_ERROR_STUB_LIBRARY.
 * They depend on the set of names alone. NULL for an architecture that has no CUDA. */
const void *stub_build(const struct arch *arch, const struct list *names, size_t *size);
