/* With -v a compiler tells how it was built, and CMake asks that of every language. */
#pragma once

#include "wrappers/job/job.h"

#define VERBOSE "-v|-version"
#define ASK_BANNER "-quiet -v -version -imultiarch aarch64-linux-gnu /dev/null -o /dev/null"

/* Turns the twin's into the foreign compiler's. The pull's question shows whether that is all. */
const char *banner_mend(const struct job *job, const char *text);
/* Where it is not, the foreign one tells it, on an empty source, and the twin compiles without a
 * word. */
void banner_emulate(struct job *job);
