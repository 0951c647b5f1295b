/* System calls that the interposer's filter lets through. Code that runs in its handler uses no
 * other: errno lies in the thread block of whatever C library the program has. */
#pragma once

#include <sys/syscall.h>

/* Errors are negative. */
long gate(long number, const long arguments[6]);
#define GATE(number, ...) gate(number, (const long[6]){__VA_ARGS__})
/* Where the kernel sees those calls come from. */
extern const char gate_return[];

enum { FD_LINK_SIZE = 32 };
/* Writes "/proc/self/fd/N". */
char *gate_fd_link(long fd, char link[FD_LINK_SIZE]);
