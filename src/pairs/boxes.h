/* The boxes that are pulled for claimed packages. Their files lie in the store. */
#pragma once

#include "pairs/repositories.h"
#include "twins/catalogue.h"

#define PACKAGES_LAYER "packages"

/* A claim that the catalogue and a repository know. */
struct wanted {
	const char *name; /* claim_name, as it was claimed */
	struct claim claim;
	const struct repository *repository;
	const struct catalogue_row *row;
	size_t attempt; /* whose settings found it */
	bool is_settled, can_be_built;
};

/* Its name is a hash of its text, so a box file never changes. */
int pair_box_keep(const char *text, const char **file, struct error *err);
/* For struct wanted that share a repository and an origin. Sets *file to the box file. */
int pair_box_write(struct store *store, const struct list *group, size_t attempt, const char **file,
		   struct error *err);
/* Likewise for one of Debian's or Ubuntu's compilers, with twins that are built from its source. */
int pair_box_write_built(struct store *store, const struct wanted *compiler, size_t attempt,
			 const char **file, struct error *err);
