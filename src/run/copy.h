/* Copies of the working folder. */
#pragma once

#include <signal.h>

#include "base/error.h"

/* A new folder for the copies below `parent`, or below TMPDIR if that is NULL. */
int copy_make_scratch(const char *parent, const char **scratch, struct error *err);
/* Leaves out the store, the folder `left_out` and every scratch folder. Gives up when one of the
 * blocked signals `fatal` is pending. */
int copy_working_folder(const char *copy, const char *left_out, const sigset_t *fatal,
			struct error *err);
