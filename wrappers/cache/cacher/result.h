/* From the log of a step that has run to what is kept of it. */
#pragma once

#include "wrappers/cache/cacher/entry.h"

/* Fills two lists of records. If the result may not be kept, says why in the log and returns false.
 */
bool result_gather(struct step_log *log, struct list *questions, struct list *outputs);
