/* What a view is assembled from, and which layer gave a file, for messages that name it. */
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

/* `path` with its links resolved in the view. */
const char *path_in_view(int root, const char *path);
/* Those of `layers` that have a file at `path` in the view, lowest first. Both lists are of struct
 * unpacked_layer. */
struct list layers_providing(const struct list *layers, int root, const char *path);
/* Says so if a layer replaces the target's glibc with another version. */
void report_glibc_change(const struct box *box, const struct list *layers, int root);
/* Says so where a box with a manylinux policy is given Debian's libraries to link with. */
void report_debian_libraries(const struct box *box, const struct list *layers);

/* The tree for wrap mode: the view's root once more, by hard links, with the dispatcher in
 * place of each program that the kernel could not start by itself. */
int wrapped_tree_make(const char *view, struct error *err);

/* Merges a box's layers into one tree, by hard links. Makes `folder` from `tasks`, each laid out as
 * its `layout` says. Adds a struct unpacked_layer for each to `layers`. */
int layers_merge(const struct box *box, const struct list *tasks, const char *folder,
		 struct list *layers, struct error *err);
