/* The probes of gcc's programs. */
#pragma once

#include "wrappers/rules/family.h"

extern const struct probe driver_probes[], c_probes[], fortran_probes[], helper_probes[];
