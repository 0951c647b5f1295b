/* Which programs of a box have twins, or run with libraries of their own. */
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

/* Paths begin at the view's root. */
struct pair {
	const char *path;
	const struct origin *origin; /* may be NULL */
	const struct layer *runtime; /* the layer whose libraries it runs with, if not the root's */
	const char *twin;	     /* NULL if it has none */
	const struct layer *twin_layer, *twin_runtime;
	struct list emulate_if;
	const char *note; /* why it has this twin, or none */
};

/* "PACKAGE VERSION", for messages. */
const char *origin_describe(const struct origin *origin);
/* Fills `pairs` with struct pair, and `losses` with struct loss. `root` is the view's. */
int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct list *losses, struct error *err);
/* Writes the dispatcher's table of them. */
int table_write(const struct box *box, const struct list *pairs, int root, struct error *err);
