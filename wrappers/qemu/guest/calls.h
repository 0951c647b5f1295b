/* The machine library makes its own system calls, and so loads beside any C library. Their numbers
 * are aarch64's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum {
	FCNTL = 25,
	FTRUNCATE = 46,
	FCHDIR = 50,
	OPENAT = 56,
	CLOSE = 57,
	LSEEK = 62,
	READ = 63,
	WRITE = 64,
	PREAD = 67,
	PWRITE = 68,
	FSTATAT = 79,
	FSTAT = 80,
	EXIT_GROUP = 94,
	SIGACTION = 134,
	SIGPROCMASK = 135,
	GETPID = 172,
	SETSOCKOPT = 208,
	GETSOCKOPT = 209,
	CLONE = 220,
	EXECVE = 221,
	MPROTECT = 226,
	MADVISE = 233,
	WAIT4 = 260,
	PRLIMIT = 261,
	RENAMEAT2 = 276,
	MEMFD_CREATE = 279,
};
enum { WORKING_FOLDER = -100, PAGE = 4096, CLOSE_ON_EXEC = 02000000 };

#define ALIAS(name, other) __typeof__(other)(name) __attribute__((alias(#other)))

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

static inline char *after(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return (char *)text;
}

static inline char *after_last(const char *text, char separator)
{
	const char *found = text;

	while (*text)
		if (*text++ == separator)
			found = text;
	return (char *)found;
}

/* Moves `text` past the digits. */
static inline unsigned long take_number(const char **text)
{
	unsigned long number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (unsigned long)(**text - '0');
	return number;
}

enum { DECIMAL_SIZE = 24 };

static inline const char *decimal(unsigned long number, char room[DECIMAL_SIZE])
{
	char *at = room + DECIMAL_SIZE - 1;

	*at = '\0';
	do
		*--at = (char)('0' + number % 10);
	while (number /= 10);
	return at;
}

/* A file of the process in /proc, of which qemu's own is wrong: see process.c. */
enum own_file { OWN_STAT, OWN_STATUS };
/* Puts its present text into `fd`. False if it cannot be read whole. */
HIDDEN bool own_file_write(enum own_file kind, int fd);

/* Runs the dispatcher in that folder, with the arguments from argv[1] on. It exits with an errno;
 * this returns 0 or the negative of that. It inherits the descriptors in `kept`, which end with -1.
 */
HIDDEN long run_dispatcher(int folder, const char **argv, const int *kept);
