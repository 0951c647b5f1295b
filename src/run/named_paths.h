/* The paths that a command line names outside the binds. sandbox/mounts/boundary.c judges them. */
#pragma once

#include "plan/plan.h"

/* Fills the plan's `named_paths`, from its command and its variables. */
int named_paths_find(struct plan *plan, struct error *err);
