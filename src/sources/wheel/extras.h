/* Extras, as in cuda-toolkit[nvcc]. `item` is one wheel of pip's report. */
#pragma once

#include <jansson.h>

#include "sources/source.h"

/* It holds no files: its extras name the parts of each release. */
#define TOOLKIT_PACKAGE "cuda-toolkit"

/* pip's report loses the extras of a package that is named twice. This puts them back. */
void extras_note_requested(json_t *item, const struct list *requirements);
/* Fails for an extra that the wheel does not have, which pip passes over. */
int extras_check(const struct task *task, const json_t *item, struct error *err);
/* Adds what the wheel's requested extras name, less the packages in `named`. */
void extras_add_requirements(const json_t *item, const struct list *named,
			     struct list *requirements);
const char *requirement_name(const char *requirement);
