/* What a script has changed in a view's root.
 *
 * `crossbox shell CHANGES_OPTION VIEW SCRIPT [TREE]` runs that script of CHANGES_WORK there as
 * root. It then writes the other two in its working folder, which the script cannot reach. */
#pragma once

#include "base/base.h"

#define CHANGES_OPTION "--changes-in"
#define CHANGES_WORK "work"
#define CHANGES_TREE "changes"	  /* the entries that are new or changed */
#define CHANGES_REMOVED "removed" /* paths, each ended by a NUL */

/* Compares the root `after` with the tree `upper`, which may be NULL, on top of `before`. */
int changes_write(int after, const char *before, const char *upper, struct error *err);
