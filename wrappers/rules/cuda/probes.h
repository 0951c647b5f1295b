/* The probes of CUDA's tools. */
#pragma once

#include "wrappers/rules/family.h"

extern const struct probe nvcc_probes[], cudafe_probes[], cicc_probes[], ptxas_probes[],
	fatbinary_probes[], nvlink_probes[];
