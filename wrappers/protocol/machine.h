/* The machine library is aarch64 code that mends what qemu answers wrongly. It is preloaded into
 * each program that has a shared C library and no sanitizer. Run as a program, it prints qemu's
 * /proc/cpuinfo. */
#pragma once

/* "ROOM DISPATCHER": how many bytes of stack lie below the variable, and the dispatcher's path.
 * The library takes it out of the environment, and itself off the end of LD_PRELOAD. */
#define MACHINE_VARIABLE "CROSSBOX_MACHINE"

/* dispatch --limit PID RESOURCE SOFT HARD is prlimit, natively. It exits with 0 or an errno. */
#define LIMIT_OPTION "--limit"
/* dispatch --movable FOLDER lets a folder of the box be renamed, after a try has failed with EXDEV.
 * The shim asks for that too. */
#define MOVABLE_OPTION "--movable"
/* dispatch --socket FD is getsockopt or setsockopt, natively. That file holds a struct socket_call
 * and then the value, before and afterwards. */
#define SOCKET_OPTION "--socket"

enum { MOST_OPTION_BYTES = 1 << 16 };

struct socket_call {
	int fd, level, option, sets;
	unsigned size;
	int result; /* 0, or the negative of an errno */
};
