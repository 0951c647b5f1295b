/* The limits on memory of an emulated program, which qemu does not keep by itself. */
#pragma once

#include "wrappers/job/job.h"

/* The size for qemu's stack, which cannot grow: the limit, or `least` if that is more. */
uint64_t limits_stack_size(const struct job *job, uint64_t least);
/* Serves LIMIT_OPTION, given its four numbers. */
int limits_set(const struct job *job, char **numbers);
