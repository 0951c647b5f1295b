/* --stats: what the dispatcher recorded, summed by program. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct usage {
	const char *name, *how;
	uint64_t runs, wall, processor; /* times in microseconds */
};

/* Reads RUN_STATS, closes it, and returns struct usage, the costliest first. */
struct list stats_read(int fd);
void stats_print(const struct list *usages);
