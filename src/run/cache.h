/* The runner's part of --cache; the rest is in wrappers/cache. */
#pragma once

#include "run/request.h"

/* Makes the folders, and gives them to the plan. Does nothing without the option. */
int cache_plan(const struct request *request, struct plan *plan, struct error *err);
/* After a run, in which pip may have downloaded. */
void cache_finish(const struct plan *plan);
