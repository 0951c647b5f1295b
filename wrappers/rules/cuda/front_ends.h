/* cudafe++ and cicc, the two programs of CUDA that parse C++ and fold its constants. */
#pragma once

#include "wrappers/job.h"

extern const struct syntax front_end_syntax;

void front_end_prepare(struct job *job);
void front_end_adjust_twin(struct job *job);
int cudafe_run(struct job *job, struct error *err);
int cicc_run(struct job *job, struct error *err);

/* nvcc's children find a hash of its folder and arguments in this variable. */
#define COMMAND_VARIABLE "CROSSBOX_NVCC"
/* The first is for any of the toolkit's compilers. */
const char *tool_against_cache(const struct job *job, unsigned *traits);
const char *front_end_against_cache(const struct job *job, unsigned *traits);
