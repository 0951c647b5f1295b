/* The variables of a box: how one file's [env] changes those that it inherits. */
#pragma once

#include "box/box.h"

/* Applies `own` to `env`, where each name then stands once, with its whole value. */
int variables_inherit(struct list *env, const struct list *own, struct error *err);
