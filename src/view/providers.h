/* Which layer a view's file came from, for messages that name the layer at fault. */
#pragma once

#include "view/layers.h"

/* `path` with its links resolved in the view. */
const char *path_in_view(int root, const char *path);
/* Those of `layers` that have a file at `path` in the view, lowest first. Both lists are of struct
 * unpacked_layer. */
struct list layers_providing(const struct list *layers, int root, const char *path);
/* Says so if a layer replaces the target's glibc with another version. */
void report_glibc_change(const struct box *box, const struct list *layers, int root);
/* Says so where a box with a manylinux policy is given Debian's libraries to link with. */
void report_debian_libraries(const struct box *box, const struct list *layers);
