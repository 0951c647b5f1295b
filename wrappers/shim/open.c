/* Opening a file or a library, where the parts of the shim for single programs step in. */
#include "wrappers/shim/shim.h"

static void guard_folder(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strncmp(path, folder, length) != 0 || path[length] != '/')
		return;
	shim_restart();
	shim_stop("use", folder);
}

int open(const char *path, int flags, ...)
{
	bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	va_list rest;

	va_start(rest, flags);
	mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
	va_end(rest);
	if (shim_message()->guarded_folder)
		guard_folder(path, shim_message()->guarded_folder);

	int fd = openat(AT_FDCWD, path, flags, mode);

	if (fd >= 0 && shim_message()->reads_precompiled && shim_message()->report)
		shim_judge_input(path, fd);
	if (fd >= 0 && shim_message()->macros_preload && (flags & O_ACCMODE) == O_RDONLY)
		return shim_macros_open(path, fd);
	return fd;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* ld is given the target's plugin by name, and ar and nm find it on their own. */
void *dlopen(const char *path, int flags)
{
	const char *name = path ? strrchr(path, '/') : NULL;

	if (path && shim_message()->python)
		return shim_python_dlopen(path, flags, NEXT(dlopen));
	if (path && shim_message()->perl_folders)
		return shim_perl_dlopen(path, flags, NEXT(dlopen));
	if (path && shim_message()->macros_preload)
		return shim_macros_dlopen(path, flags, NEXT(dlopen));
	if (name && shim_message()->plugin && strcmp(name + 1, shim_message()->plugin) == 0)
		path = shim_message()->plugin_twin;
	return NEXT(dlopen)(path, flags);
}
