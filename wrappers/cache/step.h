/* One step under --cache, in the server. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/protocol/step_log.h"

/* Takes the place of the rule's run: replays the step, or runs it and keeps its result. Returns its
 * wait status, or -1 without a message if it has to run unobserved. */
int step_run(struct job *job, struct error *err);
/* For a reviewer that lets a variable or the working folder into the output. */
void step_depends_on(const struct job *job, enum event_kind kind, const char *subject);
