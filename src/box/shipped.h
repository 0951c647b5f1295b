/* The shipped boxes of one edition. A box is the file NAME.ini in the edition's folder, or else a
 * template there, filled in as a row of templates/index says. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct shipped {
	const char *file;
	struct list values; /* KEY=VALUE, for each @KEY@ in the file */
};

bool shipped_find(const char *folder, const char *name, struct shipped *found);
/* The file's text, with the values in their places. */
const char *shipped_fill(const struct shipped *shipped, const char *text);
/* Whether the current edition has such a box, even if box_shipped_names does not list it. */
bool box_is_shipped(const char *name);
