/* What the files of a wrap folder say. */
#pragma once

#include "run/request.h"

struct wrapping {
	const struct request *request;
	const struct box *box;
	const char *folder;
	struct list tools; /* the names of those that the box has */
};

/* The script that runs `tool`, or with NULL the one that runs its first argument. */
const char *wrap_script(const struct wrapping *wrapping, const char *tool);
const char *wrap_cmake_file(const struct wrapping *wrapping);
const char *wrap_meson_file(const struct wrapping *wrapping);
