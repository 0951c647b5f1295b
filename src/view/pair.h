/* Which programs of a box have twins, or run with libraries of their own. */
#pragma once

#include "view/parts.h"

/* Fills `pairs` with struct pair, and `losses` with struct loss. `root` is the view's. */
int pairs_find(const struct box *box, const struct list *layers, int root, struct list *pairs,
	       struct list *losses, struct error *err);
/* Writes the dispatcher's table of them. */
int table_write(const struct box *box, const char *name, const struct list *pairs, int root,
		struct error *err);
