/* Bringing a box's lock up to date. */
#pragma once

#include "sources/source.h"

/* Gives each of `tasks` its pin: from the box's lock, else from what the store remembers of a
 * layer with the same settings, else from its source. With `afresh`, only from its source.
 * Writes the lock if it has changed. */
int resolve_box(struct store *store, const struct box *box, const struct list *tasks, bool afresh,
		struct error *err);
/* Whether the box's lock holds exactly these pins. */
bool resolve_is_locked(const struct box *box, const struct list *tasks);
