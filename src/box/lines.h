/* A box file's bytes as clean logical lines, however an editor saved it: any byte-order mark,
 * UTF-16, any line ending. Comments are gone and continued lines are joined. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct line {
	const char *text; /* never empty, with no space at either end */
	int number;	  /* where it begins */
};

/* Fills `lines` with struct line. `file` is for messages. */
int lines_read(const char *file, const char *data, size_t size, struct list *lines,
	       struct error *err);
