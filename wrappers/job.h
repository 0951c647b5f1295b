/* One exec of a file that the kernel cannot run as it is, on its way through the dispatcher. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"
#include "wrappers/dispatch.h"
#include "wrappers/words.h"

enum how { HOW_NATIVE, HOW_TWIN, HOW_QEMU, HOW_WINE };

struct job {
	/* The box. `root` is "" where the box's root is ours, and else its folder in the store. */
	const char *root;
	const struct table *table;
	const char *sysroot; /* where the target's files begin; "" at our root */
	const char *run_folder;
	const struct run_settings *settings;

	/* The exec. */
	const char *path; /* as the caller knows it */
	const char *file; /* what holds the code; in wrap mode `path` is the wrapper */
	struct list argv;
	struct program program;

	/* The decision. */
	const struct table_entry *entry;
	const char *name; /* of the file itself, whatever link led there */
	enum how how;
	const char *why;
	const struct rule *rule;
	struct words words; /* read once, by the rule's syntax */

	/* What rules change. */
	struct list first, last; /* arguments before and after the caller's */
	bool is_edited;		 /* `words` now stands for the caller's arguments */
	bool is_repeat;		 /* an earlier run has given the diagnostics */
};

const char *how_name(enum how how);

/* Finds the box's table and the settings of this run. */
int job_open_box(struct job *job, const char *root, const char *run_folder, struct error *err);
/* NULL for none. */
const char *job_text(const struct job *job, table_text text);
const char *job_path(const struct job *job, table_text path);
/* The table's entry for exactly this file, or NULL. */
const struct table_entry *job_find_entry(const struct job *job, int fd,
					 const struct program *program);

/* Follows "#!" lines and wrappers from `path`, and decides how the program at their end runs.
 * Every exec mode, and `crossbox which`, comes through here. */
int job_decide(struct job *job, struct error *err);
/* Hands the process to the program, through its rule. Returns only on failure. */
int job_start(struct job *job, struct error *err);
/* The same, past the rule. */
int job_exec(struct job *job, struct error *err);
/* Runs the program in a child instead, and returns its wait status. `pid` may be NULL. */
int job_run(struct job *job, pid_t *pid, struct error *err);
/* Forks. Returns 0 in the child, and its id in the parent once it has ended; the parent
 * passes signals on meanwhile, and keeps the figures for --stats. */
pid_t job_watch(const struct job *job, int *wait_status, struct error *err);
/* Prints the decision, the loader and what libraries are missing. Returns the exit status. */
int job_explain(struct job *job, struct error *err);

/* Whether `wanted` is the name of the decided program, or of the link that led to it. */
bool job_is_named(const struct job *job, const char *wanted);
/* Whether twins can load this library, because it has a twin itself. */
bool job_has_plugin(const struct job *job, const char *path);
void job_drop_option(struct job *job, const char *option);
/* Adds the arguments after argv[0], as the rule has left them. */
void job_add_arguments(const struct job *job, struct list *command);
/* The command line that runs `file` under qemu, up to and including `file`. */
struct list job_emulator_command(const struct job *job);
/* Where the program's own loader should be. */
const char *job_loader(const struct job *job);
