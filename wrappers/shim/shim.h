/* What the shim's files share, with the parts of the C library that most of them use.
 * wrappers/protocol/shim.h says what the shim is. */
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "wrappers/protocol/shim.h"

/* musl binds every name at the start, so those that only glibc or some programs have are weak. */
#define WEAK __attribute__((weak))
#pragma weak canonicalize_file_name
#pragma weak dladdr1
#pragma weak mallopt
#pragma weak strfromf128
#pragma weak strtof128
#pragma weak __printf_fp
#pragma weak __vprintf_chk
#pragma weak __vsnprintf_chk

/* The foreign program for /proc/self/exe, and any other path as it is. */
const char *shim_path(const char *path);
/* Ends a twin that cannot do what the foreign program would, and says what that is. */
_Noreturn void shim_stop(const char *action, const char *object);
/* In a reviewed run: ends the twin, to have the program run under qemu. */
_Noreturn void shim_hand_to_qemu(void);
/* Opens the twin of a standard module with `open`, and starts again for any other file. */
void *shim_python_dlopen(const char *path, int flags, void *(*open)(const char *, int));
void *shim_perl_dlopen(const char *path, int flags, void *(*open)(const char *, int));
/* For a new block of a heap: gets all its pages in one call, if it is of a size that is soon used.
 */
void shim_fill_pages(char *start, size_t size);
/* In a reviewed run of gcc: looks at a file that it has opened. */
void shim_judge_input(const char *path, int fd);
/* For a library of Rust's macros: the file that rustc may read in place of `fd`, and a stand-in to
 * load. */
int shim_macros_open(const char *path, int fd);
void *shim_macros_dlopen(const char *path, int flags, void *(*open)(const char *, int));

struct mapped_file {
	char *data;
	size_t size; /* 0 if it cannot be read */
};

static inline struct mapped_file shim_map(int fd)
{
	struct stat status = {0};

	syscall(SYS_fstat, fd, &status);

	char *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	return (struct mapped_file){data, data == MAP_FAILED ? 0 : (size_t)status.st_size};
}

/* Returns only on failure. */
static inline void shim_restart(void)
{
	const struct restart *restart = shim_message()->restart;

	if (chdir(restart->folder) == 0)
		execve(restart->command[0], restart->command, restart->variables);
}

/* The C library's function that the shim's stands in for. */
#define NEXT(function)                                                                             \
	({                                                                                         \
		static __typeof__(&(function)) next;                                               \
		next ? next : (next = (__typeof__(next))dlsym(RTLD_NEXT, #function));              \
	})
