/* What the files about shells, build tools and core tools share. */
#pragma once

#include "wrappers/rules/family.h"

/* A trait of diff and sort: the code was not as expected, so their rules emulate more. */
enum { KEEPS_SIGNED_CHAR = 1 };

bool system_adapt_bash(struct adaptation *work);
bool system_adapt_dash(struct adaptation *work);
bool system_adapt_make(struct adaptation *work);
bool system_adapt_cmake(struct adaptation *work);
bool system_adapt_diff(struct adaptation *work);
bool system_adapt_sort(struct adaptation *work);

extern const struct probe bash_probes[], dash_probes[], make_probes[], cmake_probes[],
	diff_probes[], sort_probes[], uname_probes[], readlink_probes[];

/* For the locale that the environment chooses for a category, such as "LC_NUMERIC". */
bool locale_is_legacy(const char *category);
/* For any that is installed for the target, or lies in LOCPATH. A script may change to each. */
bool locales_include_legacy(const struct job *job);
