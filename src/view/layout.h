/* The `layout` key: changes to a freshly unpacked layer that make it what builds expect. */
#pragma once

#include "box/box.h"

/* `tree` is the layer's folder in the store, before it is sealed. Does nothing without the key.
 * Files that it adds or moves need no origin; a program's old path still leads to it. */
int layout_apply(const struct layer *layer, const char *tree, struct error *err);
