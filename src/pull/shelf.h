/* Writing a folder of pairs, the store's or a view's: see wrappers/protocol/pairs.h. */
#pragma once

#include "store/store.h"
#include "wrappers/protocol/tools.h"

enum { NO_TIME = 0, ONE_DAY = 24 * 60 * 60, FOR_EVER = 1 << 30 };

/* Adds the twins of a view, and what its table says of the programs that have none. */
int shelf_add(struct store *store, const char *shelf, const char *view_name, struct error *err);
/* To the store's, with another table, under the name that this has. */
int shelf_add_changed(struct store *store, const char *view_name, const struct table *table,
		      size_t size, struct error *err);
/* Whether the view has a compiler of that version that `pull --build-twins` could serve. */
bool shelf_lacks_compiler(const char *view_name, const char *version);
/* `why` is "" if the package has been paired. The answer holds for that many seconds. */
int shelf_answer(const char *claim_name, const char *why, int seconds, struct error *err);
