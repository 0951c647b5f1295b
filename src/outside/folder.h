/* The files of a wrap folder on the disk, and which of them are ours to replace. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* Near the top of each file that we write. */
#define WRAP_MARK "# Written by `crossbox wrap`, which overwrites it.\n"

/* A file with `text`, or else a link to `target`. */
struct wrap_file {
	const char *path, *text, *target;
};

/* Writes `files`, and removes those of an earlier box. */
int wrap_folder_fill(const char *folder, const struct list *files, struct error *err);
/* Points WRAP_ROOT at `root`, unless it leads there already. */
int wrap_folder_renew(const char *folder, const char *root, struct error *err);
