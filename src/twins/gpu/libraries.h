/* The libraries of a box that have a native side. */
#pragma once

#include "box/box.h"

struct library {
	const char *soname;
	const char *twin;     /* from the root; NULL for the driver's */
	const char *exports;  /* for those: patterns for the names of their functions */
	const char *preamble; /* C that declares its functions */
	const char *toolkit;  /* the folder whose `include` and `lib` are the target's */
};

/* `root` is the view's. */
int libraries_find(const struct box *box, int root, struct list *libraries, struct error *err);
