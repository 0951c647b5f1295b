/* The tree for wrap mode: the view's root once more, by hard links, with the dispatcher in
 * place of each program that the kernel could not start by itself. */
#pragma once

#include "base/base.h"

int wrapped_tree_make(const char *view, struct error *err);
