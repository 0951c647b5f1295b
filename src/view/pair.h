/* Which programs of a box have twins, or run with libraries of their own. */
#pragma once

#include "view/twins.h"

/* Paths begin at the view's root. */
struct pair {
	const char *path;
	const struct origin *origin; /* may be NULL */
	const struct layer *runtime; /* the layer whose libraries it runs with, if not the root's */
	const char *twin;	     /* NULL if it has none */
	const struct layer *twin_runtime;
	struct list emulate_if;
	const char *note; /* why it has this twin, or none */
};

/* Fills `pairs` with struct pair. `root` is the view's. */
int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct error *err);
