/* BinaryBuilder's compiler shards: the folders that it maps to /opt/X/NAME appear merged at
 * /opt/X, where X is a target's triplet. */
#pragma once

#include "sandbox/plan.h"

/* The maps, with one overlay in place of the shards of each /opt/X. The first is the highest. */
struct list shards_merge(const struct list *maps);
/* The folder inside where one of the mounts holds a foreign target's C library, or NULL. */
const char *shards_sysroot(const struct list *mounts);
