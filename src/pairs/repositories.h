/* Where a claimed package is sought. A claim only picks a row: every address and key comes from the
 * user's settings, or is the vendor's own. */
#pragma once

#include "store/store.h"
#include "wrappers/protocol/pairs.h"

struct repository {
	const char *database;
	const char *origins;  /* patterns for the claim's; NULL for any */
	const char *packages; /* likewise */
	const char *source;
	/* Lines for the layer. Each further one is tried for what the one before lacks. In these
	 * and in the paths, @ stands for the release. */
	const char *settings[4];
	const char *(*release)(const struct claim *claim);

	const char *vendor;	/* as in CROSSBOX_VENDOR_MIRROR and CROSSBOX_VENDOR_KEYRING */
	const char *mirrors[2]; /* the vendor's, for aarch64 and for x86_64 */
	const char *paths[2];	/* below the mirror */
	const char *keys;	/* addresses, with spaces between them */
	const char *keyring;	/* of this machine, which comes before those if it is there */
};

/* NULL if there is none for it. May give the claim the names that the repository uses. */
const struct repository *repository_for(struct claim *claim);
const char *repository_settings(const struct repository *repository, const struct claim *claim,
				size_t attempt);
/* The lines `mirror` and `keyring` for a layer of that machine, where the source has no default. */
int repository_access(struct store *store, const struct repository *repository,
		      const struct claim *claim, bool is_native, const char **lines,
		      struct error *err);
/* The package in that very version, as a word of `packages`. */
const char *repository_word(const struct repository *repository, const struct claim *claim);
