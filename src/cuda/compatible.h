/* Whether a box's CUDA toolkit accepts the box's gcc and glibc. */
#pragma once

#include "box/box.h"

/* `root` is the assembled view's root. Reads a few files there and runs nothing. A box passes
 * if it has no toolkit, or if a version cannot be told. */
int box_check_compatible(const struct box *box, int root, struct error *err);
