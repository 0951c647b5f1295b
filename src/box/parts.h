/* The parts of a CUDA toolkit that a box can add, and the names that each source has for them. */
#pragma once

#include "box/box.h"

/* Adds KEY and VALUE in turn to `settings`, for a layer that holds these parts in the release of
 * the box's toolkit. `where` begins a message. */
int parts_describe(const struct box *box, const char *where, const struct list *names,
		   struct list *settings, struct error *err);
/* Likewise for the x86_64 builds of those libraries in a layer that --gpu forwards to, or that
 * those need. None if it has no such library, or its source has no other build. */
struct list parts_describe_twins(const struct layer *layer);
