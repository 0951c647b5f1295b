/* Writing a box as a container image. The same box and crossbox give the same bytes. */
#pragma once

#include "box/box.h"
#include "store/store.h"

enum export_format { EXPORT_OCI, EXPORT_TAR };

/* Pulls the box if need be. `file` appears whole or not at all; "-" is standard output. */
int export_box(struct store *store, const struct box *box, enum export_format format,
	       const char *file, struct error *err);
