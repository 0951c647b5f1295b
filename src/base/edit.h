/* Small changes to an unpacked tree. Its links are not trusted: none leads out of `root`.
 * Paths have no leading slash, missing parents are made, and what exists is never replaced. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"

/* With links followed. */
bool edit_exists(int root, const char *path);
/* The sorted names in a folder; none if it is missing. */
struct list edit_names(int root, const char *folder);
/* The text of a regular file, or NULL. */
const char *edit_read(int root, const char *path);

int edit_write(int root, const char *path, const void *data, size_t size, struct error *err);
int edit_link(int root, const char *path, const char *target, struct error *err);
int edit_remove(int root, const char *path, struct error *err);
/* Moves a file, or merges a folder into another. Does nothing if `from` is missing. */
int edit_move(int root, const char *from, const char *to, struct error *err);
/* Whether `path` is a folder, with no link on the way to it. */
bool edit_is_real_folder(int root, const char *path);
