/* Paths inside a tree that is not trusted. `root` acts as "/": no link and no ".." leads out.
 * Functions fail like system calls, and return close-on-exec descriptors. */
#pragma once

#include <sys/types.h>

int inroot_open(int root, const char *path, int flags, mode_t mode);
/* Makes the folder and its parents, and returns an O_PATH descriptor of it. */
int inroot_make_folder(int root, const char *path);
/* Writes the path with every link resolved, beginning with "/", into PATH_MAX bytes.
 * Components that do not exist are kept as they are. */
int inroot_resolve(int root, const char *path, char *resolved);
