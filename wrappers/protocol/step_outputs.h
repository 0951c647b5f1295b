/* The outputs that an observed twin writes to memory: see struct private_output. */
#pragma once

#include "wrappers/protocol/step_log.h"

int outputs_prepare(struct step_log *log);
/* The descriptor of that one's copy in memory, or -1. `log` may be NULL. */
int outputs_find(const struct step_log *log, const char *path);
void outputs_forget(struct step_log *log);
/* Returns NULL, or with errno the path that could not be written. */
const char *outputs_publish(const struct step_log *log);
/* Opens an output anew, if it is a plain file. A link could lead to one of our own descriptors. */
int outputs_open_real(const char *path);
