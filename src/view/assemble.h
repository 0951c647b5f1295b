/* Assembling a view: a box's layers merged into one tree, as box/places.h describes. */
#pragma once

#include "sources/source.h"

const char *view_path(const char *name);
/* Sees to it that the store holds the view `key` of `tasks`, whose layers are all there. */
int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *key, struct error *err);
/* The bytes in its layers. */
uint64_t view_size(const char *name);
/* Returns a descriptor that holds a flock on the view, or fails like flock. */
int view_hold(const char *name, int how);
/* The ids of a view's layers; with `own_only`, without those from the command line. */
struct list view_layers(const char *name, bool own_only);
