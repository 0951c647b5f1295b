/* The parts of `layout = manylinux_2_28`. Each leaves alone a tree that lacks what it is about. */
#pragma once

#include "unpack/edit.h"

/* For gcc's own library folder: new C++ then links to what needs only the policy's libraries. */
int manylinux_libraries(const struct editor *tree, struct error *err);
/* For a conda prefix: its Python builds extensions that know nothing of the prefix. */
int manylinux_python(const struct editor *tree, struct error *err);
