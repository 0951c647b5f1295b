/* The folder of --persist, laid out as Sandbox.jl's runner has it: upper/NAME and work/NAME. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

/* The NAME for an overlay at `guest`. */
const char *changes_name(const char *guest);
/* Holds the folder, and gives the root and each overlay among `mounts` its place there. */
int changes_keep(const char *folder, struct upper *root, const struct list *mounts,
		 struct error *err);
