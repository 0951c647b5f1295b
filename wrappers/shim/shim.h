/* What the shim's files share. wrappers/protocol/shim.h says what the shim is. */
#pragma once

#include "wrappers/protocol/shim.h"

/* The foreign program for /proc/self/exe, and any other path as it is. */
const char *shim_path(const char *path);
/* Ends a twin that cannot do what the foreign program would, and says what that is. */
_Noreturn void shim_stop(const char *action, const char *object);
/* In a reviewed run: ends the twin, to have the program run under qemu. */
_Noreturn void shim_hand_to_qemu(void);
/* Opens the twin of a standard module with `open`, and starts again for any other file. */
void *shim_python_dlopen(const char *path, int flags, void *(*open)(const char *, int));

/* The C library's function that the shim's stands in for. Needs <dlfcn.h>. */
#define NEXT(function)                                                                             \
	({                                                                                         \
		static __typeof__(&(function)) next;                                               \
		next ? next : (next = (__typeof__(next))dlsym(RTLD_NEXT, #function));              \
	})
