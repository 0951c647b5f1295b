/* The checks. Each adds its findings to the reports of the binaries concerned. */
#pragma once

#include "audit/closure.h"

/* What can be told from a binary alone. Returns whether it is worth going on to link it. */
bool check_shape(const struct binary *binary, struct target *target);

/* Missing libraries, versions and symbols, anywhere in the closure. */
void check_linking(const struct closure *closure, struct target *target);

/* Whether it is a stand-in for the driver's library, ours or NVIDIA's. */
bool is_driver_stub(const struct binary *binary);
