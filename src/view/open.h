/* Opening a box's view for a run, without the code of the store. */
#pragma once

#include "box/box.h"

/* Sets *view to the view's folder, or to NULL if the box has not been pulled. The view is safe
 * from `gc` from then on. */
int view_find(const struct box *box, const char **view, struct error *err);
/* The same, but has the helper pull the box first if need be. `box` was loaded by `choice`. */
int view_need(const struct box_choice *choice, const struct box *box, const char **view,
	      struct error *err);
/* A view for a root that is not in the store: the default box's if it is there, for its twins,
 * and otherwise that of the emulators. Unless `may_pull`, *view may be NULL. */
int view_for_root(bool may_pull, bool offline, const char **view, struct error *err);
