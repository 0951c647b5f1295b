/* The values of the `layout` key. Each changes the open tree `root`, and nothing outside it. */
#pragma once

#include "base/arch.h"
#include "base/error.h"

typedef int layout_function(int root, const struct arch *arch, struct error *err);

/* A CUDA toolkit, or a part of one, in the shape that build systems look for. In every such
 * layer `include` and `lib` are the real folders, so that the layers merge. */
layout_function layout_cuda;

/* Static archives that were built against glibc 2.38 or later, made to link with an older one. */
layout_function layout_old_glibc;
