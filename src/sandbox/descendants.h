/* Ending all that a run started. */
#pragma once

#include <stdbool.h>

/* Kills and reaps every descendant. The caller is a subreaper, or with `own_pids` the first
 * process of a PID namespace. */
void descendants_end(bool own_pids);
