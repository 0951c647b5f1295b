/* The place of one entry in a tree that is being made from untrusted parts. Links on the way to
 * it are followed, but never out of the tree. Functions fail like system calls. */
#pragma once

#include <limits.h>

struct slot {
	int folder;	     /* the one that holds it, open */
	const char *name;    /* in `folder` */
	char path[PATH_MAX]; /* from the root, with a leading slash and through no link */
};

void slot_close(const struct slot *slot);
#define AUTO_SLOT __attribute__((cleanup(slot_close))) struct slot

/* `path` has no "." or ".." and names something below the root. Makes missing folders. */
int slot_open(struct slot *slot, int root, const char *path);
/* Removes whatever is there, so that nothing is ever written through an old entry. */
int slot_clear(const struct slot *slot);
/* Makes it a folder, unless it is one or a link that can lead to one. */
int slot_make_folder(const struct slot *slot, int root);
