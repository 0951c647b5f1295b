/* The last step in assembling a view: it pairs programs with their twins, installs the
 * dispatcher and its table, and makes the wrapped tree. */
#pragma once

#include "box/box.h"
#include "unpack/origins.h"

struct unpacked_layer {
	const struct layer *layer;
	const char *tree; /* its folder, with its layout applied */
	/* Of struct origin: each regular file that is executable or a shared library, in any
	 * order. A file of unknown version has none. */
	struct list origins;
};

/* `view` is the unfinished view: its VIEW_ROOT holds each of `layers` (struct unpacked_layer,
 * lowest first) at its layer_place. Twins that need adapting are kept in the folder `cache`
 * and linked into the view, so a file there with one link is garbage. */
int twins_install(const struct box *box, const struct list *layers, const char *view,
		  const char *cache, struct error *err);
