/* A run that a person watches: what `run` and `shell` add around the launch. */
#pragma once

#include "run/launch.h"

/* Fills `argv` with the box's interactive shell, and gives the plan its prompt and history. */
void session_plan_shell(struct launch *launch, struct list *argv);
/* Runs the plan, with the debugger's files before it and the reports after. Returns the exit
 * status, or -1. */
int session_run(struct launch *launch, struct error *err);
