/* From the command line of `sandbox` to a plan. */
#pragma once

#include "compat/sandbox/arguments.h"
#include "sandbox/plan.h"

/* A plan with the habits of other runners, and no command yet. */
int translate_root(const char *rootfs, struct plan *plan, struct error *err);
/* Fills all of the plan but its view and its upper folders. `env` is ours. */
int translate(const struct arguments *arguments, char **env, struct plan *plan, struct error *err);
