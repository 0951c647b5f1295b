/* Starting a program inside this process, as the kernel would after an exec. It saves
 * the second exec of each dispatch, and the process keeps the name that its caller gave it. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/shim.h"

/* `message` reaches the shim or the bridge, and may be NULL. Returns only on failure. */
int load_and_enter(const char *path, const struct list *argv, const void *message,
		   struct error *err);
/* The same, with another loader than the program names. */
int load_with_loader(const char *path, const char *own_loader, const struct list *argv,
		     const void *message, struct error *err);

/* Has to run before anything changes the environment: the auxiliary vector lies behind it. */
void load_remember_start(char **envp);
/* Keeps the target's LD_* variables from that loader. The preloaded library restores them. */
void load_hide_variables(void);
/* From now on glibc's loader does not read /etc/ld.so.preload, which a build can write. */
void load_ignore_preload_file(void);
