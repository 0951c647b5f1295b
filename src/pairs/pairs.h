/* The helper's end of wrappers/protocol/pairs.h. */
#pragma once

#include "store/store.h"

/* Serves the listening socket on standard input, until it is killed. `how` is as in
 * store/store.h. */
int pairs_serve(const char *how, struct error *err);
/* Builds the twin of each compiler that a run has met without one. Returns 0 if there is none. */
int pairs_build_wished(struct store *store, struct error *err);
/* Pairs the packages of these lines of claim_line, and adds the box files that serve them. */
int pairs_fetch(struct store *store, const char *claims, struct list *files, struct error *err);

/* Like pull_box. Where that pins a box file that begins with an image anew, the lock also gets the
 * twins of the image's tools. */
int pairs_pull_and_pin(struct store *store, const struct box *box, struct error *err);
/* Whether the box is such a one. */
bool pairs_are_pinned_for(const struct box *box);
