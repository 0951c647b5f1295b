/* Which found box files may reach the host through their [run] section. An allowance holds for one
 * place, the bytes of the file and of those that it inherits from, and where its paths lead. */
#pragma once

#include "box/box.h"

/* Of a setting in [run]. */
bool allow_is_needed(const struct setting *setting);
/* "KEY = VALUE", with its paths as they lead now. */
const char *allow_describe(const struct setting *setting);
/* Fails, and says how to allow the box, unless that has been done. `setting` is what needs it. */
int allow_check(const struct box *box, const struct setting *setting, struct error *err);
int allow_grant(const struct box *box, struct error *err);
/* Returns whether the file had an allowance, or -1. It need not exist any more. */
int allow_revoke(const char *file, struct error *err);
/* Where allowances are kept, or NULL for a caller without a home. */
const char *allow_folder(void);
