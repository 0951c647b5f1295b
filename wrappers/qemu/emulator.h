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

/* What a foreign program will ask for that qemu gets wrong, judged by its file. */
struct features {
	bool has_c_library; /* a shared one, which the machine library needs */
	bool sets_limits;   /* setrlimit, or prlimit */
	bool has_sanitizer; /* whose library wants to be the first, and replaces those calls */
	bool names_driver;  /* it is static, and may load libcuda */
	bool checks_leaks;  /* AddressSanitizer does at exit, unless it is told not to */
};

struct features features_used(const char *path);

/* The limits on memory of an emulated program, which qemu does not keep by itself. This is the size
 * for qemu's stack, which cannot grow: the limit, or `least` if that is more. */
uint64_t limits_stack_size(const struct job *job, uint64_t least);
/* Serves LIMIT_OPTION, given its four numbers. */
int limits_set(const struct job *job, char **numbers);
/* See SOCKET_OPTION. Returns 0 or an errno. */
int socket_call_make(const char *number);
