/* All that crossbox knows about one family of tools: how its programs pair with twins and how those
 * are adapted, at pull time; how their options are read and when they are emulated, at each exec.
 */
#pragma once

#include "base/elf_file.h"
#include "wrappers/job.h"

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
};

/* See wrappers/probe.h. */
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

	bool has_large_heap; /* see shim/heap.c */
	bool is_harmless; /* to any program, so it applies also to a file that is not the box's */
	const struct syntax *syntax;
	/* Applies however the program runs, so twin and emulation get the same invocation. */
	void (*prepare)(struct job *job);
	/* Command lines for wrappers/survey.h, with '|' between them. */
	const char *questions;
	/* One without a name ends them. Without any, the two have to agree on --version. */
	const struct probe *probes;
	/* Why the twin cannot serve this invocation faithfully, or NULL. */
	const char *(*against_twin)(const struct job *job);
	/* Makes up for a difference between the twin and the foreign program. */
	void (*adjust_twin)(struct job *job);
	/* Lets the foreign program go on with what a twin has made. */
	void (*adjust_emulated)(struct job *job);
	/* With one of `telling_options`, the twin's standard error is held and goes through this.
	 */
	const char *(*mend_messages)(const struct job *job, const char *text);
	const char *telling_options;
	/* Whether the twin, once it has used UTF-8, may need another character set. */
	bool (*may_change_charset)(const struct job *job);
	/* In job_run_reviewed: an exported function that puts its own strncmp's result into the
	 * output, and whether it opens precompiled headers (guest/image.h). */
	const char *strncmp_folder;
	bool reads_images;
	bool may_fail_alone; /* so qemu has the last word on a run that fails */
	/* Makes the program a step for --cache. Says why this invocation's result may not be kept,
	 * or returns NULL and sets each enum step_trait that holds. */
	const char *(*against_cache)(const struct job *job, unsigned *traits);
	/* Takes the place of job_exec, and may use that or job_run. Returns only on failure. */
	int (*run)(struct job *job, struct error *err);
};

struct family {
	const struct rule *rules; /* the first that matches counts; one without names ends them */
	/* Where the foreign program lies, if its twin's path is not its own. */
	const char *(*foreign_path)(const char *twin);
	/* The source package that a package of twins is built from, or NULL if it is its own. */
	const char *(*built_from)(const char *package);
	/* How a string begins in which each of its programs names its exact release. */
	const char *stamp;
};

extern const struct family gcc_family, binutils_family, cuda_family, system_family, ccache_family,
	python_family, llvm_family;

/* Each asks every family. The rule for an unknown name is an empty one. */
const struct rule *family_rule(const char *name);
const char *family_foreign_path(const char *twin);
const char *family_built_from(const char *package);
/* That string in a program, or NULL. It pairs one that no package describes, as in an image. */
const char *family_stamp(const char *path);
struct list rule_questions(const struct rule *rule);

#define ASKED_HOW_BUILT "it is asked how it was built"
#define NOT_AT_ROOT "only qemu finds the box's files by their paths, where it is not at the root"
#define LOADS_PLUGIN "it loads a plugin, which is built for the target"
#define REPORTS_ON_ITSELF "it is asked to report on its own run"
