/* Whole folder trees. No function here follows a link. */
#pragma once

#include <sys/stat.h>

#include "base/text.h"

struct tree_entry {
	int dir;	    /* the folder that holds it */
	const char *name;   /* in `dir` */
	const char *path;   /* from the top of the walk, without a leading slash */
	const char *target; /* of a symbolic link; else NULL */
	struct stat status;
	bool leaving; /* a folder is visited twice: before its contents, and after */
};

enum { TREE_SKIP = 1 };

/* Returns 0 to go on, TREE_SKIP to pass over a folder's contents, -1 to fail the walk. */
typedef int tree_visitor(const struct tree_entry *entry, void *context, struct error *err);

/* Visits all below `path`, in strcmp order within each folder. */
int tree_walk(int dir, const char *path, tree_visitor *visit, void *context, struct error *err);
/* The names in one folder, in that order; none if it cannot be read. */
struct list tree_names(int dir, const char *path);
/* Like rm -rf, read-only folders included. */
int tree_remove(int dir, const char *path, struct error *err);

/* Copies a folder, file, link or FIFO, with its mode and times, to `path` below the folder `to`. */
int tree_copy_entry(const struct tree_entry *entry, int to, const char *path, struct error *err);
/* The same, by a hard link where the file system allows one. */
int tree_link_entry(const struct tree_entry *entry, int to, const char *path, struct error *err);
