/* An image's root: the view's wrapped tree, the runner, and a way for x86_64 programs to load. */
#pragma once

#include "box/box.h"
#include "export/tarball.h"

#define IMAGE_RUNNER "/usr/local/bin/crossbox"

struct image {
	const struct box *box;
	const char *view; /* its name */
};

/* A tarball_filler for a struct image. */
int rootfs_fill(struct tarball *tarball, const void *image, struct error *err);
/* The `licence` of each layer that has one, without repeats. */
struct list image_licences(const struct image *image);
