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
	const char *note;  /* why it has this twin, or none */
	struct list parts; /* as in struct table_entry */
	bool can_be_built; /* its package's counterpart is of another version */
};

/* Whether no layer of packages has brought the program. Its owner is then sought in the root. */
static inline bool pair_is_stranger(const struct pair *pair)
{
	return !pair->twin && !pair->note && !(pair->origin && *pair->origin->package);
}

static inline bool pair_is_open(const struct pair *pair)
{
	return pair_is_stranger(pair) || (!pair->twin && pair->can_be_built);
}

/* Fills `pairs` with struct pair, and `losses` with struct loss. `root` is the view's. */
int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct list *losses, struct error *err);
/* Writes the dispatcher's table of them. */
int table_write(const struct box *box, const char *name, const struct list *pairs, int root,
		struct error *err);

/* The last step in assembling a view: it pairs programs with their twins, installs the dispatcher
 * and its table, makes the wrapped tree, and has the twins probed. `view` is the unfinished view:
 * its VIEW_ROOT holds each of `layers` (struct unpacked_layer, lowest first) at its layer_place.
 * Twins that need adapting are kept in the folder `cache` and linked into the view, so a file there
 * with one link is garbage. */
int twins_install(const struct box *box, const char *name, const struct list *layers,
		  const char *view, const char *cache, struct error *err);
