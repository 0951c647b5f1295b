/* Starting a job as it was decided: as it is, as its twin, under qemu or under Wine. */
#pragma once

#include "wrappers/job/rule.h"

/* Hands the process to the program, through its rule. Returns only on failure. */
int job_follow_rule(struct job *job, struct error *err);
/* The same, past the rule. */
int job_exec(struct job *job, struct error *err);
/* Runs the program in a child instead, and returns its wait status. `pid` may be NULL. */
int job_run(struct job *job, pid_t *pid, struct error *err);
/* Whether the twin's messages go through its rule's `mend_messages`. */
bool job_is_mended(const struct job *job);
/* Mends or judges what the process `pid` made. If false it has changed the job, which then runs
 * again. */
typedef bool job_reviewer(struct job *job, pid_t pid);
/* Like job_exec, but a twin whose result may differ from Arm's runs again under qemu, and then
 * `review` has its say, unless that is NULL. */
int job_run_reviewed(struct job *job, job_reviewer *review, struct error *err);
/* For a twin that may have to hand over to qemu by itself. */
const struct restart *job_restart(const struct job *job);
/* Shared with the job's children. NULL with errno if it cannot be had. */
struct shim_report *job_new_report(void);
/* Takes the job from its twin, and has --stats say why. */
void job_give_to_qemu(struct job *job, const char *reason);
/* For a reviewer: the text of a regular file, or NULL; and a new text, whose failure fails the job.
 */
const char *job_read_output(const struct job *job, const char *path);
void job_write_output(struct job *job, const char *path, const char *text);
/* Why the job could not be run a second time, or NULL. */
const char *job_against_review(const struct job *job);
struct reply {
	int status;
	const char *output, *errors; /* NULL if too long */
};

/* Runs the job that way through `start`, with no input and for a limited time. */
struct reply job_capture(struct job job, enum how how, int (*start)(struct job *, struct error *));
