/* Whether a box's CUDA toolkit accepts the box's gcc and glibc. */
#pragma once

#include "box/box.h"

/* An assembled view. */
struct box_files {
	int root;
	/* The layer that gave the file at `path`, or NULL. */
	const struct layer *(*layer_of)(const struct box_files *files, const char *path);
	const struct list *layers; /* for layer_of */
};

/* Reads a few files and runs nothing. A box passes if it has no toolkit, or if a version cannot be
 * told. A refusal begins with the upper of the two layers that disagree. */
int box_check_compatible(const struct box *box, const struct box_files *files, struct error *err);
