/* A corpus vouches for a family of twins, and probes vouch for one build. When a box is pulled,
 * each probe of a program's rule runs as it would in a build, and then under qemu. The two have to
 * print, write and end alike, or the twin is dropped. A probe that the twin passes on to qemu has
 * shown that its guard works. */
#pragma once

#include "wrappers/job.h"

/* `dispatch PROBE_OPTION PROGRAM FILE ...` probes each program, and writes the verdict to FILE. */
#define PROBE_OPTION "--probe"
/* How a verdict begins. The traits follow, a space and the fact; or why the twin is dropped. */
enum { PROBES_PASSED = '=', PROBES_FAILED = '!' };

int probes_run(const struct job *box, char **orders, struct error *err);
