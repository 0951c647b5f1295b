/* Which programs of a box have twins, or run with libraries of their own. */
#pragma once

#include "view/layers.h"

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

/* Fills `pairs` with struct pair, and `losses` with struct loss. `root` is the view's. */
int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct list *losses, struct error *err);
/* Writes the dispatcher's table of them. */
int table_write(const struct box *box, const char *name, const struct list *pairs, int root,
		struct error *err);
