/* Mounting inside a root that is not trusted. Each place is opened within the root and then
 * used by its descriptor, so no link of a layer leads a mount outside, and no character of a
 * path can be taken for mount syntax. These fail like system calls. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

/* Each makes `guest` if it is missing. */
int mount_new(int root, const char *guest, const char *type, unsigned long flags,
	      const char *options);
int mount_bind(int root, const char *guest, const char *host, bool read_only);
/* `scratch` is a folder of ours on a tmpfs, for changes that are thrown away. */
int mount_overlay(int root, const struct mount *overlay, int scratch);

int mount_make_read_only(int root, const char *guest);

/* Shows `host` in `root` read-only, without an overlay. Folders on the way to one of `places`
 * are made anew and only their entries bound, so that the places can be made in them. */
int mount_piecewise(int root, const char *host, const struct list *places, struct error *err);
