/* Changing a tree whose contents are not trusted: a layer's, or a view's. Links on the way to an
 * entry are followed, but never out of the tree. Missing folders are made. Nothing is written
 * into an old file, which may be a hard link to one in the store. */
#pragma once

#include "base/base.h"

/* Where one new entry goes. These functions fail like system calls. */
struct destination {
	int folder;	     /* the one that holds it, open */
	const char *name;    /* in `folder` */
	char path[PATH_MAX]; /* from the root, with a leading slash and through no link */
};

void destination_close(const struct destination *to);
#define AUTO_DESTINATION __attribute__((cleanup(destination_close))) struct destination
/* `path` has no "." or ".." and names something below the root. */
int destination_open(struct destination *to, int root, const char *path);
int destination_clear(const struct destination *to);
/* Makes it a folder, unless it is one or a link that can lead to one. */
int destination_make_folder(const struct destination *to, int root);

struct editor {
	int root;
	const char *place;   /* the paths that the functions below take begin here */
	bool stays_in_place; /* if not, it may write anywhere but in TOOLS_FOLDER */
	bool keeps_entries;  /* if not, a new entry replaces what was there */
	const char *what;    /* in a view, for messages: whose files these are */
};

bool edit_exists(const struct editor *tree, const char *path);
/* NULL if it cannot be read. */
const char *edit_read(const struct editor *tree, const char *path);

int edit_folder(const struct editor *tree, const char *path, struct error *err);
/* The link is made relative, so that it stays in the tree wherever that lies. */
int edit_link(const struct editor *tree, const char *path, const char *target, struct error *err);
/* Adds a file, folder or link of another tree, by a hard link where it can. `anchor` is where that
 * tree's absolute links begin; with NULL its links stay as they are. */
int edit_add(const struct editor *tree, const struct tree_entry *entry, const char *anchor,
	     struct error *err);
int edit_data(const struct editor *tree, const char *path, const void *data, size_t size,
	      struct error *err);
int edit_text(const struct editor *tree, const char *path, const char *text, struct error *err);
/* The same, unless edit_exists. */
int edit_default(const struct editor *tree, const char *path, const char *text, struct error *err);
int edit_remove(const struct editor *tree, const char *path, struct error *err);
/* Whether `path` is a folder, with no link on the way to it. */
bool edit_is_real_folder(const struct editor *tree, const char *path);
/* Moves a file, or merges a folder into another. Does nothing if `from` is missing. */
int edit_move(const struct editor *tree, const char *from, const char *to, struct error *err);

/* The text of a link at `from` that leads to `to`. Both are absolute and clean. */
const char *relative_link(const char *from, const char *to);
