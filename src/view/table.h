/* Writing the dispatcher's table. */
#pragma once

#include "box/box.h"

/* `pairs` holds struct pair. */
int table_write(const struct box *box, const struct list *pairs, int root, struct error *err);
