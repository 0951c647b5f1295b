/* A job's log: both of its streams, as they came. Text from it is printable and has no colours. */
#pragma once

#include "base/memory.h"

/* A file name for the box's log that is not yet in `taken`, and joins it. */
const char *log_name(const char *box, struct list *taken);
/* The line that best says why a build failed, or NULL if there is no line. */
const char *log_first_error(const char *log);
/* Its last `most` bytes. */
const char *log_tail(const char *log, size_t most);
