/* The folder of --persist. It holds the file "format", and the overlay's "upper" and "work". */
#pragma once

#include "base/error.h"
#include "box/plan.h"

/* Makes the folder if need be, and holds it for this process alone. */
int persist_open(const char *folder, struct upper *upper, struct error *err);
/* Only the holding: for a folder with another runner's layout. */
int persist_hold(const char *folder, struct error *err);
