/* Starting a dynamic loader inside this process, as the kernel would after an exec. It saves
 * the second exec of each dispatch, and the process keeps the name that its caller gave it. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "wrappers/shim/shim.h"

/* argv[0] is the loader. `message` reaches the shim or the bridge, and may be NULL. Returns only on
 * failure. */
int load_and_enter(const struct list *argv, const void *message, struct error *err);

/* Has to run before anything changes the environment: the auxiliary vector lies behind it. */
void load_remember_start(char **envp);
/* Keeps the target's LD_* variables from that loader. The preloaded library restores them. */
void load_hide_variables(void);
