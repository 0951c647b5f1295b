/* Which layer a view's file came from, for messages that name the layer at fault. */
#pragma once

#include "view/parts.h"

/* `path` with its links resolved in the view. */
const char *supply_resolve(int root, const char *path);
/* Those of `layers` that have a file at `path` in the view, lowest first. Both lists are of struct
 * unpacked_layer. */
struct list supply_layers(const struct list *layers, int root, const char *path);
/* Says so if a layer replaces the target's glibc with another version. */
void supply_report_glibc(const struct box *box, const struct list *layers, int root);
/* Says so where a box with a manylinux policy is given Debian's libraries to link with. */
void supply_report_policy(const struct box *box, const struct list *layers);
