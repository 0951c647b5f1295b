/* The machine library makes its own system calls, and so loads beside any C library. Their numbers
 * are aarch64's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum {
	FCHDIR = 50,
	OPENAT = 56,
	READ = 63,
	WRITE = 64,
	FSTATAT = 79,
	EXIT_GROUP = 94,
	SIGPROCMASK = 135,
	GETPID = 172,
	CLONE = 220,
	EXECVE = 221,
	MPROTECT = 226,
	WAIT4 = 260,
	PRLIMIT = 261,
	RENAMEAT2 = 276,
};
enum { WORKING_FOLDER = -100 };

int *__errno_location(void); // NOLINT(bugprone-reserved-identifier): the C library's

static inline long call5(long number, long first, long second, long third, long fourth, long fifth)
{
	long result;

	__asm__ volatile("mov x8, %1; mov x0, %2; mov x1, %3; mov x2, %4; mov x3, %5; mov x4, %6;"
			 "svc 0; mov %0, x0"
			 : "=r"(result)
			 : "r"(number), "r"(first), "r"(second), "r"(third), "r"(fourth), "r"(fifth)
#ifdef __aarch64__ /* the linter reads this as x86_64 code */
			 : "x0", "x1", "x2", "x3", "x4", "x8", "memory"
#endif
	);
	return result;
}

static inline long call(long number, long first, long second, long third, long fourth)
{
	return call5(number, first, second, third, fourth, 0);
}

static inline int with_errno(long result)
{
	if (result >= 0)
		return (int)result;
	*__errno_location() = (int)-result;
	return -1;
}

/* Runs the dispatcher in that folder, with the arguments from argv[1] on. It exits with an errno;
 * this returns 0 or the negative of that. */
HIDDEN long run_dispatcher(int folder, const char **argv);
