/* Putting things into a view's root. Each replaces what was there, and writes into no old file.
 * Links are made relative, and none leads out of the root, wherever the view lies. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct graft {
	int root;
	const char *place;  /* paths below begin here */
	const char *anchor; /* and a tree's absolute links here */
	bool is_private;    /* it stays inside `place`; anything else stays out of TOOLS_FOLDER */
	const char *what;   /* for messages */
};

/* Merges a layer's tree in, by hard links where it can. */
int graft_tree(const struct graft *graft, const char *tree, struct error *err);
int graft_folder(const struct graft *graft, const char *path, struct error *err);
int graft_link(const struct graft *graft, const char *path, const char *target, struct error *err);
int graft_data(const struct graft *graft, const char *path, const void *data, size_t size,
	       struct error *err);
int graft_text(const struct graft *graft, const char *path, const char *text, struct error *err);
/* The same, unless a layer has that path. */
int graft_default(const struct graft *graft, const char *path, const char *text, struct error *err);

bool graft_has(const struct graft *graft, const char *path);
/* NULL if it cannot be read. */
const char *graft_read(const struct graft *graft, const char *path);

/* The text of a link at `from` that leads to `to`. Both are absolute and clean. */
const char *relative_link(const char *from, const char *to);
