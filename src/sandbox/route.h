/* What the tracer does about one exec. It decides only whether the dispatcher is needed. */
#pragma once

#include <sys/types.h>

enum route {
	ROUTE_KERNEL,	 /* leave it alone, also when it is going to fail */
	ROUTE_RELOCATED, /* the kernel can run it, but the box's file is meant */
	ROUTE_DISPATCHER,
};

/* `path` holds PATH_MAX bytes. It is what process `pid` passed to execveat with `dir` and
 * `flags`, and becomes the path to run. */
enum route route_exec(const char *root, pid_t pid, int dir, int flags, char *path);
