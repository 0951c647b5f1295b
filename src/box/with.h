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
