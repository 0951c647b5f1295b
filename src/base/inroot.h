/* Paths inside a tree that is not trusted. `root` acts as "/": no link and no ".." leads out.
 * Functions fail like system calls, and return close-on-exec descriptors. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* Not for O_CREAT. */
int inroot_open(int root, const char *path, int flags);
/* Makes the folder and its parents, and returns an O_PATH descriptor of it. */
int inroot_make_folder(int root, const char *path);
/* Writes the path with every link resolved, beginning with "/", into PATH_MAX bytes.
 * Components that do not exist are kept as they are. */
int inroot_resolve(int root, const char *path, char *resolved);

/* With links followed. */
bool inroot_exists(int root, const char *path);
/* Of the entry itself, even if it is a link; 0 if there is none. */
mode_t inroot_mode(int root, const char *path);
/* A file's text, or NULL. */
const char *inroot_read(int root, const char *path);
/* The sorted names in a folder; none if it is missing. */
struct list inroot_names(int root, const char *folder);
