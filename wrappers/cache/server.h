/* The server of protocol.h. */
#pragma once

#include "wrappers/cache/protocol.h"
#include "wrappers/job.h"

int steps_serve(struct job *box, int listener, int keeper);
