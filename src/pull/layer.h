/* Making a layer. It appears in the store whole or not at all, and never changes there. */
#pragma once

#include "sources/source.h"

/* Sees to it that the store holds the task's layer, and sets the task's id. */
int layer_pull(struct task *task, struct error *err);
