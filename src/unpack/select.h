/* Which of an archive's members a layer takes, and where: its `subdir`, `include` and `exclude`. */
#pragma once

#include "box/box.h"

struct selection {
	const char *subdir; /* a pattern; may be NULL */
	struct list include, exclude;
};

struct selection selection_of(const struct layer *layer);
/* What is left of `path` in the layer, or NULL. */
const char *selection_apply(const struct selection *selection, const char *path);

/* Writes `name` without empty and "." components into PATH_MAX bytes.
 * False if it has a ".." or is too long. */
bool member_name_clean(const char *name, char *clean);
/* What follows the leading components that `pattern` matches, or NULL if it matches none. */
const char *path_after_pattern(const char *path, const char *pattern);
