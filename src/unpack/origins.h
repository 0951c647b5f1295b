/* A layer's record of where its programs and libraries came from. */
#pragma once

#include "base/base.h"

/* The package that a file came from. Two programs are twins only if both fields agree. */
struct origin {
	const char *path;    /* in the layer's tree, without a leading slash */
	const char *package; /* Debian's source package, or the wheel's or component's name */
	const char *version; /* that package's, exactly */
};

/* `folder` is the layer's. Both pass over an origin whose path is no file in the open `tree`.
 * Of two origins for one path, the later is written. */
int origins_write(const char *folder, int tree, const struct list *origins, struct error *err);
int origins_read(const char *folder, int tree, struct list *origins, struct error *err);
