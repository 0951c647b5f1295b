/* `crossbox engine`, and the part of Docker's command line that it puts on a command's PATH. */
#pragma once

#include "base/options.h"
#include "plan/request.h"

/* Runs `command` with `docker` and `podman` on its PATH, and ends every container after it. Each of
 * them gets the engine's `options`, which `request` was read from. Returns the command's exit
 * status, or -1. */
int engine_run(const struct request *request, const struct list *options,
	       const struct list *command, struct error *err);

/* `lock PLATFORMS_OPTION BOX` prints the architectures for which a registry has the box's image. */
#define PLATFORMS_OPTION "--platforms-of"

/* Whether crossbox was called by one of those two names. */
bool docker_is_called(const char *argv0);
/* `tables` read the engine's options into a struct request. */
int docker_main(char **argv, const struct option_row *const *tables, struct error *err);
