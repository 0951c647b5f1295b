/* What `with =` and --with stand for: a layer for each kind of package, and the layers and
 * variables of the shipped fragments with/NAME.ini, which bring twins. */
#pragma once

#include "box/box.h"

/* Fills the layers and env of `more` with what the setting adds to `box`. The order of its words
 * does not count. */
int with_expand(const struct box *box, const struct setting *with, struct box *more,
		struct error *err);

/* The layers of --with are pinned by a lock of their own in the store, which belongs to one state
 * of the box's lock. NULL if the box has no such layers, or no lock. */
const char *with_lock(const struct box *box);
/* All such locks that the store has for the box's lock. */
struct list with_all_locks(const struct box *box);

/* The parts of a CUDA toolkit that a box can add, and the names that each source has for them. This
 * adds KEY and VALUE in turn to `settings`, for a layer that holds these parts in the release of
 * the box's toolkit. `where` begins a message. */
int parts_describe(const struct box *box, const char *where, const struct list *names,
		   struct list *settings, struct error *err);
/* Likewise for the x86_64 builds of those libraries in a layer that --gpu forwards to, or that
 * those need. None if it has no such library, or its source has no other build. `is_old` gives
 * those that earlier locks pin. */
struct list parts_describe_twins(const struct layer *layer, bool is_old);
