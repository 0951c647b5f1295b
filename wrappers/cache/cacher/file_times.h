/* `#pragma GCC dependency` compares the times of two files, which no entry of the cache holds. The
 * observer sees it open a file and not read it. For a file that is included too it opens nothing,
 * so the text has to tell. */
#pragma once

#include "wrappers/cache/cacher/names.h"

/* Whether source text has the pragma's words, as the preprocessor would read them. */
bool file_times_are_compared(struct bytes text);
