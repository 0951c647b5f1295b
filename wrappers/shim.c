/* Preloaded into every twin, so that it answers as the foreign program would.
 *
 * It is linked without a C library, which leaves its symbols without versions: it has to load
 * with the glibc of any layer, whatever glibc it was built beside. */
#include "wrappers/shim.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static const struct shim_message *message(void)
{
	return (const struct shim_message *)getauxval(AT_SHIM_MESSAGE);
}

__attribute__((constructor)) static void restore_variables(int argc, char **argv, char **envp)
{
	(void)argc;
	(void)argv;
	for (; *envp; envp++)
		if ((*envp)[0] == HIDDEN_L && (*envp)[1] == 'D' && (*envp)[2] == '_')
			**envp = 'L';
}

int uname(struct utsname *name)
{
	int result = (int)syscall(SYS_uname, name);

	if (result == 0)
		stpncpy(name->machine, message()->machine, sizeof(name->machine) - 1);
	return result;
}

static bool is_own_link(const char *path)
{
	char *end;

	if (strncmp(path, "/proc/", 6) != 0)
		return false;
	return strcmp(path + 6, "self/exe") == 0 ||
	       (strtol(path + 6, &end, 10) == getpid() && strcmp(end, "/exe") == 0);
}

/* An unversioned reference would bind to the oldest realpath, which wants a buffer. */
char *realpath(const char *path, char *resolved)
{
	char *found = canonicalize_file_name(path && is_own_link(path) ? message()->program : path);

	if (!found || !resolved)
		return found;
	stpncpy(resolved, found, strnlen(found, PATH_MAX - 1))[0] = '\0';
	free(found);
	return resolved;
}

ssize_t readlinkat(int dir, const char *path, char *buffer, size_t size)
{
	char program[PATH_MAX];

	if (!is_own_link(path) || !realpath(path, program))
		return syscall(SYS_readlinkat, dir, path, buffer, size);
	size = strnlen(program, size);
	memmove(buffer, program, size);
	return (ssize_t)size;
}

ssize_t readlink(const char *path, char *buffer, size_t size)
{
	return readlinkat(AT_FDCWD, path, buffer, size);
}

/* ld is given the target's plugin by name, and ar and nm find it on their own. */
void *dlopen(const char *path, int flags)
{
	const char *name = path ? strrchr(path, '/') : NULL;

	if (name && message()->plugin && strcmp(name + 1, message()->plugin) == 0)
		path = message()->plugin_twin;
	return NEXT(dlopen)(path, flags);
}

int open(const char *path, int flags, ...)
{
	va_list rest;

	va_start(rest, flags);
	mode_t mode =
		(flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
	va_end(rest);

	const char *pattern = message()->foreign_files;

	if (pattern && fnmatch(pattern, path, FNM_LEADING_DIR) == 0 && access(path, R_OK) == 0)
		execv(message()->emulated[0], message()->emulated);
	return openat(AT_FDCWD, path, flags, mode);
}
