/* One step under --cache: see wrappers/protocol/cache.h. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/protocol/cache.h"
#include "wrappers/protocol/step_log.h"

/* In the dispatcher: ends as the step does. Returns if the server leaves it to us. */
void step_ask_server(const struct job *job);
/* What has to be the same for it and the server, or the server would see other files. */
struct surroundings step_surroundings(void);

/* In the server, in place of the rule's run: replays the step, or runs it and keeps its
 * result. Returns its wait status, or -1 without a message if it has to run unobserved. */
int step_run(struct job *job, struct error *err);
/* For a reviewer that lets a variable or the working folder into the output. */
void step_depends_on(const struct job *job, enum event_kind kind, const char *subject);
/* Has --stats say why the result is not kept. */
void step_record_unkept(const struct job *job, const char *reason);
