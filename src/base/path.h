/* Path names, as text. Only path_absolute and the last three look at the disk. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `tail` below `head`, even when `tail` begins with a slash. */
char *path_join(const char *head, const char *tail);
const char *path_base(const char *path);
char *path_folder(const char *path);
/* Absolute, without ".", ".." and doubled slashes; ".." stops at the root. */
char *path_clean(const char *path);
/* What is left of `path` below `folder` ("" for the folder itself), or NULL if it lies outside. */
const char *path_below(const char *path, const char *folder);
/* From the working folder, with links resolved as far as the path exists. */
char *path_absolute(const char *path);
/* As in redis://host, where a path may stand too. */
bool is_address(const char *text);
bool path_exists(const char *path);
/* With links followed; 0 if there is no such file. */
mode_t path_mode(const char *path);
/* The first executable file `name` in the colon-separated `folders`, else NULL with errno
 * EACCES (one was there, but not executable) or ENOENT. A name with a slash is itself. */
const char *path_search(const char *name, const char *folders);
