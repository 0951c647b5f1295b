/* A folder of plain commands and toolchain files, for builds that run outside any box.
 *
 * A view lasts only until the box or crossbox changes, so nothing in the folder names one but
 * the link WRAP_ROOT. Each command calls the runner, which renews that link. */
#pragma once

#include "run/launch.h"

#define WRAP_ROOT "root"
#define WRAP_RUNNER "crossbox-run"
/* `crossbox wrap WRAP_CALL DIR [OPTION...] -- COMMAND...` is what the commands run. Folders
 * outlive releases, so this form stays. */
#define WRAP_CALL "--call"

/* `folder` is absolute. Nothing is written if a file that is not ours is in the way. */
int wrap_write(const struct launch *launch, const char *folder, struct error *err);
/* Runs the plan's command for the folder. Returns its exit status, or -1. */
int wrap_call(struct launch *launch, const char *folder, struct error *err);
