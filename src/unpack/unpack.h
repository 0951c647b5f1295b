/* Filling a tree from archives and folders that are not trusted. Nothing is written outside it.
 * It gets only folders, files and links, readable by all and with no other special bits. */
#pragma once

#include "base/progress.h"
#include "box/box.h"
#include "unpack/reader.h"

#define MOST_BYTES_VARIABLE "CROSSBOX_LAYER_BYTES"
#define MOST_ENTRIES_VARIABLE "CROSSBOX_LAYER_ENTRIES"

/* Which of an archive's members a layer takes, and where: its `subdir`, `include` and `exclude`. */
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

struct unpacker {
	const char *folder; /* holds LAYER_TREE, and whatever else a source keeps */
	int root;	    /* the tree */
	struct selection selection;
	struct progress *progress;

	/* A source sets these as it goes. */
	const char *package, *version; /* the origin of what comes next; NULL if unknown */
	/* Gives a member its path before the selection sees it; NULL leaves it out. */
	const char *(*rename)(struct unpacker *unpacker, const char *path);
	void *context;
	bool finds_programs; /* the archive's modes may lack the bit that makes one executable */

	struct list origins; /* of struct origin; of two for one path, the later counts */
	struct list links;   /* for subdir_follow_links */
	uint64_t bytes, most_bytes, entries, most_entries, taken;
};

/* Makes LAYER_TREE in `folder`. */
int unpacker_open(struct unpacker *unpacker, const char *folder, struct error *err);
void unpacker_close(const struct unpacker *unpacker);
#define AUTO_UNPACKER __attribute__((cleanup(unpacker_close))) struct unpacker

int unpack_archive(struct unpacker *unpacker, const struct archive_file *file, struct error *err);
int unpack_folder(struct unpacker *unpacker, const char *folder, struct error *err);
/* An executable file, as if the archive `from` held it. */
int unpack_program(struct unpacker *unpacker, const char *from, const char *name, const char *text,
		   struct error *err);

/* Each link of the archive, by its path before the selection. */
void subdir_note_link(struct unpacker *unpacker, const char *path, const char *target);
/* Once nothing was taken: the `subdir` with those links followed, "" for the top; or NULL if it has
 * none, or they lead out or in a circle. An absolute link begins at the archive's top, unless it
 * leads into `host_folder`, which may be NULL. */
const char *subdir_follow_links(const struct unpacker *unpacker, const char *host_folder);

int unpack_most_bytes(uint64_t *bytes, struct error *err);
