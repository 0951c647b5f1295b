/* The last step in assembling a view: it pairs programs with their twins, installs the
 * dispatcher and its table, makes the wrapped tree, and has the twins probed. */
#pragma once

#include "twins/pair.h"

/* `view` is the unfinished view: its VIEW_ROOT holds each of `layers` (struct unpacked_layer,
 * lowest first) at its layer_place. Twins that need adapting are kept in the folder `cache`
 * and linked into the view, so a file there with one link is garbage. */
int twins_install(const struct box *box, const char *name, const struct list *layers,
		  const char *view, const char *cache, struct error *err);
