/* Running a foreign program under qemu. */
#pragma once

#include "wrappers/job/job.h"

/* The command line that runs `file` under qemu, up to and including `file`. */
struct list job_emulator_command(const struct job *job);
/* The one that runs the guest library with the program's libm. Empty if there is none. */
struct list job_guest_command(const struct job *job);
/* The one that prints the target's /proc/cpuinfo, or NULL. */
char *const *job_cpuinfo_command(const struct job *job);
/* Becomes qemu. Returns only on failure. */
int job_start_emulated(const struct job *job, struct error *err);
