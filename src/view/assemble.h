/* Assembling a view: a box's layers merged into one tree, as box/places.h describes. */
#pragma once

#include "sources/source.h"
#include "unpack/edit.h"
#include "view/twins.h"

/* Sees to it that the store holds that view of `tasks`, whose layers are all there. */
int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *view_name, struct error *err);

/* Lays a layer out as its `layout` says, merges it into the view's `root`, and describes it in
 * `merged`. The layer in the store stays as it is. */
int merge_layer(const struct task *task, int root, struct unpacked_layer *merged,
		struct error *err);
/* Static archives that were built against glibc 2.38 or later, made to link with an older one. */
int layout_old_glibc(const struct editor *tree, const struct arch *arch, struct error *err);
