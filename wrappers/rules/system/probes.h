/* The probes of the shells, build tools and core tools: one for each change in adapters.c. */
#pragma once

#include "wrappers/rules/family.h"

extern const struct probe bash_probes[], dash_probes[], make_probes[], cmake_probes[],
	diff_probes[], sort_probes[], uname_probes[], readlink_probes[];
