/* One box file, parsed and checked line by line, before anything is inherited. */
#pragma once

#include "box/box.h"

enum { BOX_MOST_VARIABLES = 5000 };

/* Fills the settings, layers, env and run of `box`. `confined_to` is as in struct setting. */
int boxfile_parse(const char *file, const char *data, size_t size, const char *confined_to,
		  struct box *box, struct error *err);

/* Applies one file's [env] to the inherited `env`, where each name then stands once, with its whole
 * value. */
int variables_inherit(struct list *env, const struct list *own, struct error *err);

/* A box file's bytes as clean logical lines, with any byte order mark
 * and any line ending. Comments are gone and continued lines are joined. */
struct line {
	const char *text; /* never empty, with no space at either end */
	int number;	  /* where it begins */
};

/* Fills `lines` with struct line. `file` is for messages. */
int lines_read(const char *file, const char *data, size_t size, struct list *lines,
	       struct error *err);
