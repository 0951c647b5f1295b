/* All that an object of nvcc depends on, as a text for ccache to hash. */
#pragma once

#include "base/process.h"
#include "wrappers/job/job.h"

struct nvcc_call {
	const char *nvcc;
	struct list arguments;
	const struct words *words;
	const char *base_dir; /* ccache's, or "" */
	/* The files that ccache takes for the outputs. Without a dependency file, that is NULL. */
	const char *object, *dependencies;
};

enum key_kind {
	KEY_NONE,     /* no text could stand for this call */
	KEY_COMMANDS, /* it compiles no CUDA, so `nvcc -E` shows ccache the whole source */
	KEY_WHOLE,
};

enum key_kind nvcc_key_write(const struct job *job, const struct nvcc_call *call, int fd);
/* A run of the program at `path` in this box, in any exec mode. */
struct process box_process(const struct job *job, const char *path, const char *argv0);
