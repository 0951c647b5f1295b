/* A corpus vouches for a family of twins, and probes vouch for one build. When a box is pulled,
 * each probe of a program's rule runs as it would in a build, and then under qemu. The two have to
 * print, write and end alike, or the twin is dropped. A probe that the twin passes on to qemu has
 * shown that its guard works. */
#pragma once

#include "wrappers/job.h"

/* `dispatch PROBE_OPTION PROGRAM FILE ...` probes each program, and writes the verdict to FILE. */
#define PROBE_OPTION "--probe"
/* How a verdict begins. The traits follow, a space and the fact; or why the twin is dropped. */
enum { PROBES_PASSED = '=', PROBES_FAILED = '!' };

struct probe {
	const char *name; /* of the difference that it looks for */
	/* A line a run, of words without spaces. NAME=VALUE at its start sets a variable. */
	const char *arguments;
	const char *file, *text; /* an input in its folder; optional */

	/* It names none of a sysroot's folders, as a driver would, so it is for a box with none. */
	bool looks_in_root;

	/* It may fail. If it passes, the pair has this trait, and needs a guard less. */
	uint32_t grants;
	uint32_t unless; /* a trait that makes it needless */
	/* In place of the comparison: the pair's fact, or NULL if it fails. */
	const char *(*learn)(struct job *job);
};

int probes_run(const struct job *box, char **orders, struct error *err);

struct reply {
	int status;
	const char *output, *errors; /* NULL if too long */
};

/* Runs the job that way through `start`, with no input and for a limited time. */
struct reply probe_ask(struct job job, enum how how, int (*start)(struct job *, struct error *));
