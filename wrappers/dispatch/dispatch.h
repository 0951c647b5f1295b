/* What the dispatcher does: it decides how a file runs, and starts it. The rest are the tasks that
 * crossbox's other parts give it. Each of those returns its exit status, or -1. A failure that
 * names no status gets STATUS_CANNOT_RUN from main. */
#pragma once

#include "wrappers/protocol/probes.h"
#include "wrappers/rules/family.h"

/* Follows "#!" lines and wrappers from `path`, and decides how the program at their end runs.
 * Every exec mode, and `crossbox which`, comes through here. */
int job_decide(struct job *job, struct error *err);
/* Hands the process to the cache, or to the program. Returns only on failure. */
int job_start(struct job *job, struct error *err);
/* Points a job of the box at one of its programs that has a twin. */
int job_find_pair(struct job *job, const char *program, struct error *err);

/* Prints the decision, the loader and what libraries are missing. Returns the exit status. */
int job_explain(struct job *job, struct error *err);
int job_explain_in_fields(struct job *job, struct error *err);
/* For a foreign file of which no table has a word: finds its package, and has that paired if the
 * run may download. Gives the job its entry, or says why there is none, or does neither for a
 * program that is no tool. */
#define NO_OWNER "no package owns it; install it with apt, pip or conda"
const char *job_seek_twin(struct job *job, int fd);
/* Waits for the helper's answers. */
void claims_send(const struct job *job, const char *lines);
int survey_run(struct job *job, struct error *err);
int survey_print(struct job *job, struct error *err);

/* For LIBRARY_OPTION and SMI_OPTION. */
int library_ask(struct job *job, struct error *err);
int smi_run(struct job *job, struct error *err);
/* Has the twin fetched that the file would need under --gpu, or with NULL the driver's glue. False
 * if the answer does not last. */
bool library_fetch_ahead(const struct job *job, const char *path);

/* These two find their orders in `box->argv`. */
int probes_run(struct job *box, struct error *err);
int questions_ask(struct job *box, struct error *err);
int precompiled_provide(struct job *job, struct error *err);
int agent_serve(int listener, int lifeline);
int steps_serve(struct job *box, int listener, int keeper);
/* For MOVABLE_OPTION. */
int folder_make_movable(const char *named);
/* dispatch --interpreters POLICY WORD... */
int interpreters_serve(struct job *box, struct error *err);
