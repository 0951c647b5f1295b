/* Merging a box's layers into one tree, by hard links. */
#pragma once

#include "sources/source.h"
#include "view/layers.h"

/* Makes `folder` from `tasks`, each laid out as its `layout` says. Adds a struct unpacked_layer for
 * each to `layers`. */
int layers_merge(const struct box *box, const struct list *tasks, const char *folder,
		 struct list *layers, struct error *err);
