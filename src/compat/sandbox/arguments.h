/* The command line of `sandbox`, in Sandbox.jl's form and in BinaryBuilderBase's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

struct arguments {
	const char *rootfs, *folder, *entrypoint, *persist, *hostname;
	struct list mounts, maps, workspaces; /* of struct mount, in the order given */
	struct list command;
	uint64_t uid, gid, tmpfs_size;
	bool verbose, userxattr, help;
};

extern const char arguments_help[];

/* `argv` begins after the program's name. Warns of each mount that it skips. */
int arguments_parse(char **argv, struct arguments *arguments, struct error *err);
