/* The catalogue: which packages have twins, and which x86_64 package holds those. */
#pragma once

#include "box/shipped.h"

struct catalogue_row {
	struct list settings; /* of struct setting */
};

struct catalogue {
	struct list rows; /* of struct catalogue_row */
};

int catalogue_parse(const struct shipped_text *text, struct catalogue *catalogue,
		    struct error *err);
/* NULL if the package has no twins. */
const struct catalogue_row *catalogue_find(const struct catalogue *catalogue, const char *source,
					   const char *package);
/* The name of the x86_64 package. */
const char *catalogue_counterpart(const struct catalogue_row *row, const char *package);
/* NULL, or none, if the row lacks the key. */
const char *catalogue_text(const struct catalogue_row *row, const char *key);
struct list catalogue_words(const struct catalogue_row *row, const char *key);
