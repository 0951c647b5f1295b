/* The folder of --persist. */
#pragma once

#include "plan/plan.h"

/* Makes the folder of --persist if need be, and holds it for this process alone. */
int persist_open(const char *folder, struct upper *upper, struct error *err);
/* Its two steps, for a folder with another runner's layout. Paths have their links resolved. */
int persist_hold(const char *folder, struct error *err);
int persist_make(const char *folder, const struct upper *upper, struct error *err);
