/* How an exec reaches the dispatcher: binfmt_misc, or the tracer. For wrap mode see
 * wrappers/interpose. */
#pragma once

#include "sandbox/state/state.h"

/* These two fail like a system call. The first makes `folder`, and a private instance in it. */
int binfmt_make(const char *folder);
int binfmt_fill(const char *folder, const char *dispatcher, bool heeds_setuid);
int binfmt_register(struct sandbox *sandbox, const char *folder, struct error *err);

struct tracer {
	const char *root; /* where the box lies; "" at our root */
	const char *run_folder, *dispatcher;
	struct list pending; /* execs between their call and their end */
};

/* Forks a child that writes a byte to *gate once it can be traced, and goes on when it gets one. */
pid_t tracer_fork(int *gate, struct error *err);
/* Takes on a child that waits for us, and with it all that it will start. */
int tracer_attach(pid_t child, struct error *err);
/* Deals with a stop that waitpid reported. Returns true if it is a stop for job control. */
bool tracer_resume(struct tracer *tracer, pid_t pid, int wait_status);
void tracer_forget(struct tracer *tracer, pid_t pid);

enum route {
	ROUTE_KERNEL,	 /* leave it alone, also when it is going to fail */
	ROUTE_RELOCATED, /* the kernel can run it, but the box's file is meant */
	ROUTE_DISPATCHER,
};

/* `path` holds PATH_MAX bytes. It is what process `pid` passed to execveat with `dir` and
 * `flags`, and becomes the path to run. */
enum route route_exec(const char *root, pid_t pid, int dir, int flags, char *path);
