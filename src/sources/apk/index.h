/* APKINDEX, and choosing packages from it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"

struct apk {
	const char *name, *version, *checksum;
	const char *depends, *provides; /* words, each a name with an optional condition */
	long priority;			/* among the providers of a name */
	const char *repository;
	bool is_chosen;
};

/* Adds a struct apk to `apks` for each record. */
void apk_index_parse(const char *text, const char *repository, struct list *apks);
/* Sets is_chosen on the packages that `words` name and, with `depends`, on all that they need.
 * `where` begins a message. */
int apk_choose(const struct list *apks, const struct list *words, bool depends, const char *where,
	       struct error *err);
/* Like strcmp. A revision counts only if both have one. */
int apk_version_compare(const char *a, const char *b);
