/* One box file, parsed and checked line by line, before anything is inherited. */
#pragma once

#include "box/box.h"

enum { BOX_MOST_VARIABLES = 5000 };

/* Fills the settings, layers and env of `box`. `confined_to` is as in struct setting. */
int boxfile_parse(const char *file, const char *data, size_t size, const char *confined_to,
		  struct box *box, struct error *err);
