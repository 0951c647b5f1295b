/* From a request to a finished run: the steps that every verb which runs something shares. */
#pragma once

#include "cache/keeper.h"
#include "run/planning.h"
#include "sandbox/sandbox.h"

struct launch {
	const struct request *request; /* with the box's [run] */
	struct box box;		       /* unset in an exported image */
	struct plan plan;
	struct cache cache;
	struct list remarks; /* on what of the caller's stays outside; see launch_remark */
};

/* Loads the box, pulls it if need be, and makes the plan, all but its command. */
int launch_prepare(const struct request *asked, struct launch *launch, struct error *err);
int launch_run(struct launch *launch, struct outcome *outcome, struct error *err);
/* Prints the remarks: for a verb whose messages a person reads. */
void launch_remark(const struct launch *launch);
/* After a command has failed: points to --top, if it could write only a part of its project. */
void launch_suggest_top(const struct launch *launch);

/* The box's root, as the host sees it. */
const char *launch_root(const struct launch *launch);
/* Lets the command work on `copy` in place of its request_workspace, at the same path. */
void launch_on_copy(struct launch *launch, const char *copy);

/* PS1=PROMPT for a box of that name, and the interactive shell below a root. */
const char *shell_prompt(const char *box);
struct list shell_command(int root);
/* Fills `argv` with the box's interactive shell, and gives the plan its prompt and history. */
void launch_plan_shell(struct launch *launch, struct list *argv);
/* Runs the plan, with the debugger's files before it and the reports after. Returns the exit
 * status, or -1. */
int launch_run_and_report(struct launch *launch, struct error *err);

/* For --debug: returns a folder with gdb's commands, for the caller to remove; or NULL. */
const char *debugger_prepare(struct launch *launch, struct error *err);
/* `words` are the program, the core file and gdb's own options. Returns gdb's status, or -1. */
int debugger_open_core(const struct launch *launch, const struct list *words, struct error *err);

/* A new folder for the copies below `parent`, or below TMPDIR if that is NULL. */
int copy_make_scratch(const char *parent, const char **scratch, struct error *err);
/* The workspace may change between runs, so it is read once, and each run's copy is made from
 * that snapshot. It leaves out the store, the folder `left_out` and every scratch folder. Both give
 * up when one of the blocked signals `fatal` is pending. */
int copy_take_snapshot(const char *workspace, const char *snapshot, const char *left_out,
		       const sigset_t *fatal, struct error *err);
int copy_from_snapshot(const char *snapshot, const char *copy, const sigset_t *fatal,
		       struct error *err);

/* Gives the plan the store's pairs, and their helper if the run may download. */
void survey_plan(struct launch *launch);
/* Pairs what the box and the project hold now, unless that has been done. It fails only if it is
 * interrupted, or for `pull`. */
int survey_before(const struct launch *launch, struct error *err);

/* The runner's part of --cache: the keeper of wrappers/protocol/cache.h. Without --cache these do
 * nothing. */
int cache_plan(const struct request *request, struct cache *cache, struct plan *plan,
	       struct error *err);
/* Around each run of the plan. */
int cache_begin(struct cache *cache, struct plan *plan, struct error *err);
void cache_finish(const struct cache *cache, const struct plan *plan);
