/* Bringing a box into the store: its lock, its layers and its view. */
#pragma once

#include "store/store.h"

/* Sets *view_name to the name of the view. A box that is there needs no write to the store. */
int pull_box(struct store *store, const struct box *box, const char **view_name, struct error *err);
/* Pins each layer to what its source offers now, and forgets what --with has pinned for the box. */
int lock_box(struct store *store, const struct box *box, struct error *err);
/* The architectures, by OCI's names, for which its registry has the image of the box's one layer.
 */
int image_platforms(struct store *store, const struct box *box, struct list *platforms,
		    struct error *err);
