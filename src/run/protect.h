/* Folders that no build may write, since it would change every later run: the store, the
 * allowances of box files, and the entries of --cache. */
#pragma once

#include "plan/request.h"

/* Fails if the run asks to write inside one. `allowances` is allow_folder(). */
int protect_check(const struct request *request, const struct plan *plan, const char *allowances,
		  struct error *err);
/* Keeps those read-only that lie inside what the run writes. */
void protect_own_folders(struct plan *plan, const char *allowances, const char *cache);
