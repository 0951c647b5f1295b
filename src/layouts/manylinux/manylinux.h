/* The parts of `layout = manylinux_2_28`. Each leaves alone a tree that lacks what it is about. */
#pragma once

#include "base/arch.h"
#include "unpack/edit.h"

/* For gcc's own library folder: new C++ then links to what needs only the policy's libraries. */
int manylinux_libraries(const struct editor *tree, struct error *err);
/* For a conda prefix: its Python builds extensions that know nothing of the prefix. */
int manylinux_python(const struct editor *tree, struct error *err);
/* Static archives that were built against glibc 2.38 or later, made to link with an older one. */
int layout_old_glibc(const struct editor *tree, const struct arch *arch, struct error *err);
