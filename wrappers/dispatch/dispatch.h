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

/* These two find their orders in `box->argv`. */
int probes_run(struct job *box, struct error *err);
int questions_ask(struct job *box, struct error *err);
int precompiled_provide(struct job *job, struct error *err);
int agent_serve(int listener, int lifeline);
int steps_serve(struct job *box, int listener, int keeper);
