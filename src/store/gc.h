/* Trimming the store. It waits for pulls, and leaves what a run is using. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Bytes on the disk. */
struct gc_sizes {
	uint64_t before, after;
};

/* Keeps what each box that still exists needed at its last pull; with `all`, not even that. */
int gc_run(bool all, struct gc_sizes *sizes, struct error *err);
