/* What crossbox knows about one tool: how its twin is adapted and probed, at pull time; how its
 * options are read and when it is emulated, at each exec. wrappers/rules has the rules. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/patch/edit.h"

/* Some twins were built with facts about their own machine inside: a cross compiler has other
 * folders than the native one, and bash and make know what they run on. A copy of such a twin
 * is given the foreign program's facts. Where the same source means something else on x86, as with
 * the sign of char, the copy's instructions are changed too, or its calls are sent to the shim. */
struct adaptation {
	struct elf_file twin, foreign;
	const struct arch *arch; /* the foreign program's */
	int root;		 /* the target's files */
	/* What the family finds out about the pair, for its rules at each exec. */
	uint32_t traits;
	const char *fact;
	struct list absent; /* folders that the twin does not search, since the target lacks them */
};

/* See wrappers/protocol/probes.h. */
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

/* For the box's programs whose file name matches `names`. All the rest is optional. */
struct rule {
	const char *names;
	/* False if the twin is not built as expected; it must then not be used. */
	bool (*adapt)(struct adaptation *work);
	bool is_plugin; /* a library, whose twin other twins load in its place */

	bool runs_projects;  /* what it does under qemu is the project's own work, and no loss */
	bool needs_root;     /* its twin has the paths of its files built in */
	bool has_large_heap; /* see shim/heap.c */
	bool asks_libm;	     /* see shim/libm.c */
	bool prints_nans;    /* see shim/nans.c */
	bool is_harmless; /* to any program, so it applies also to a file that is not the box's */
	const struct syntax *syntax;
	/* Applies however the program runs, so twin and emulation get the same invocation. */
	void (*prepare)(struct job *job);
	/* What --stats adds to the program's name, or NULL. It is asked for any file of that name.
	 */
	const char *(*describe)(const struct job *job);
	/* Command lines for wrappers/launch/answers.h, with '|' between them. */
	const char *questions;
	/* One without a name ends them. Without any, the two have to agree on --version. */
	const struct probe *probes;
	/* Why the twin cannot serve this invocation faithfully, or NULL. */
	const char *(*against_twin)(const struct job *job);
	/* Makes up for a difference between the twin and the foreign program. */
	void (*adjust_twin)(struct job *job);
	/* Lets the foreign program go on with what a twin has made. */
	void (*adjust_emulated)(struct job *job);
	/* With one of `telling_options`, the twin's standard error goes through this. */
	const char *(*mend_messages)(const struct job *job, const char *text);
	const char *telling_options;
	/* Whether the twin, once it has used UTF-8, may need another character set. */
	bool (*may_change_charset)(const struct job *job);
	/* In job_run_reviewed: an exported function that puts its own strncmp's result into the
	 * output, and whether it opens precompiled headers (protocol/precompiled.h). */
	const char *folding_function;
	bool reads_precompiled;
	bool may_fail_alone; /* so qemu has the last word on a run that fails */
	/* Makes the program a step for --cache. Says why this invocation's result may not be kept,
	 * or returns NULL and sets each enum step_trait that holds. */
	const char *(*against_cache)(const struct job *job, unsigned *traits);
	/* Takes the place of job_exec, and may use that or job_run. Returns only on failure. */
	int (*run)(struct job *job, struct error *err);
};
