/* cudafe++ and cicc, the two programs of CUDA that parse C++ and fold its constants. */
#pragma once

#include "wrappers/job/job.h"

extern const struct syntax front_end_syntax;

void front_end_prepare(struct job *job);
void front_end_adjust_twin(struct job *job);
int front_end_run(struct job *job, struct error *err);
/* For a job whose source folds a memcmp of MEMCMP_MARK: where its twin calls that from. */
const char *front_end_find_memcmp(struct job *job);

/* What the probes find out about a pair. */
enum {
	SAME_VA_LIST = 1,   /* the x86_64 build of CUDA 11 has another type than the aarch64 one */
	SAME_STRUCTORS = 2, /* in 12.4, only the aarch64 cicc has them return `this` */
};

/* nvcc's children find a hash of its folder and arguments in this variable. */
#define COMMAND_VARIABLE "CROSSBOX_NVCC"
/* The first is for any of the toolkit's compilers. */
const char *tool_against_cache(const struct job *job, unsigned *traits);
const char *front_end_against_cache(const struct job *job, unsigned *traits);
