/* The dispatcher's end of protocol.h. */
#pragma once

#include "wrappers/job/job.h"
#include "wrappers/protocol/cache.h"

/* Ends as the step does. Returns if the server leaves it to us. */
void step_ask_server(const struct job *job);
/* What has to be the same for both, or the server would see other files. */
struct surroundings step_surroundings(void);
