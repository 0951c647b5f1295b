/* From gcc 13 on, Debian's native compiler can offload OpenMP and OpenACC to a GPU, and its cross
 * compiler cannot. The native one then writes more into objects, passes other options on and links
 * other start files, even where no compiler for a GPU is installed. */
#pragma once

#include "wrappers/rules/family.h"

/* Sets the trait by which the others know that the twin lacks this. */
void offload_compare(struct adaptation *work);
/* Why the twin cannot serve, or NULL. */
const char *offload_against_driver(const struct job *job);
const char *offload_against_compiler(const struct job *job);
const char *offload_against_lto_wrapper(const struct job *job);
/* Runs the twin's preprocessor, if that is needed to tell. */
bool offload_is_in_source(const struct job *job);
