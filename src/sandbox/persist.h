/* The folder of --persist. It holds the file "format", and the overlay's "upper" and "work". */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

/* Makes the folder if need be, and holds it for this process alone. */
int persist_open(const char *folder, struct upper *upper, struct error *err);
/* Its two steps, for a folder with another runner's layout. Paths have their links resolved. */
int persist_hold(const char *folder, struct error *err);
int persist_make(const char *folder, const struct upper *upper, struct error *err);
