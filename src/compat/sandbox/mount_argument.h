/* The value of --mount, --map or --workspace: HOST:INSIDE, and for --mount an optional :TYPE. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

enum { MOUNT_ARGUMENT_SKIPPED = 1 };

/* Fills the mount's paths, and its kind if `takes_type` and there is one. Returns
 * MOUNT_ARGUMENT_SKIPPED, with the reason in `err`, for what other runners only warn of. */
int mount_argument_parse(const char *text, bool takes_type, struct mount *mount, struct error *err);
