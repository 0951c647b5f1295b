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
