/* What a view is assembled from. */
#pragma once

#include "box/box.h"
#include "unpack/origins.h"

struct unpacked_layer {
	const struct layer *layer;
	const char *id;
	const char *tree; /* its folder, with its layout applied */
	/* Of struct origin: each regular file that is executable or a shared library, in any
	 * order. A file of unknown version has none. */
	struct list origins;
};

/* Paths begin at the view's root. */
struct pair {
	const char *path;
	const struct origin *origin; /* may be NULL */
	const struct layer *runtime; /* the layer whose libraries it runs with, if not the root's */
	const char *twin;	     /* NULL if it has none */
	const char *twin_digest;     /* of one that was adapted */
	const struct layer *twin_layer, *twin_runtime;
	struct list emulate_if;
	uint32_t traits; /* as in struct adaptation */
	const char *fact;
	const char *note; /* why it has this twin, or none */
};
