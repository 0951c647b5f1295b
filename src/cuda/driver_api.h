/* The functions of the CUDA driver, read from a toolkit's headers. */
#pragma once

#include "base/memory.h"

/* Adds each symbol that code compiled with this header's text may refer to, in any of its
 * versions and stream modes. A name may be added twice. */
void driver_api_scan(const char *header, struct list *names);
