/* Preloaded into an emulated compiler. Built without a C library's headers and files. */
#include "wrappers/protocol/precompiled.h"

#include <stdarg.h>

enum { AT_FDCWD = -100, SEEK_END = 2, O_ACCMODE = 3, O_CLOEXEC = 02000000, FNM_LEADING_DIR = 8 };
enum { STATUS_FAILED = 125, PATH_MAX = 4096 };

int openat(int folder, const char *path, int flags, ...);
int close(int fd);
long lseek(int fd, long offset, int whence);
long pread(int fd, void *buffer, unsigned long size, long offset);
long read(int fd, void *buffer, unsigned long size);
int pipe2(int *ends, int flags);
int dup2(int from, int to);
int fork(void);
int execl(const char *path, const char *argument, ...);
int waitpid(int pid, int *status, int options);
int fnmatch(const char *pattern, const char *text, int flags);
int memcmp(const void *one, const void *other, unsigned long size);
int snprintf(char *text, unsigned long size, const char *pattern, ...);
char *getenv(const char *name);
_Noreturn void _exit(int status);

static _Bool is_from_twin(int fd)
{
	struct precompiled_end end;
	long size = lseek(fd, 0, SEEK_END);

	lseek(fd, 0, 0);
	return pread(fd, &end, sizeof(end), size - (long)sizeof(end)) == sizeof(end) &&
	       memcmp(end.mark, PRECOMPILED_MARK, sizeof(PRECOMPILED_MARK)) == 0;
}

static int open_own_image(const char *maker, const char *path, int flags)
{
	static char own[PATH_MAX];
	int ends[2], child = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

	if (child == 0 && dup2(ends[1], 1) == 1)
		execl(maker, maker, PRECOMPILED_OPTION, path, (char *)0);
	if (child <= 0)
		_exit(STATUS_FAILED);
	close(ends[1]);

	long length = read(ends[0], own, sizeof(own) - 1);

	close(ends[0]);
	waitpid(child, 0, 0);
	if (length <= 0)
		_exit(STATUS_FAILED);
	own[length] = '\0';
	return openat(AT_FDCWD, own, flags);
}

int open(const char *path, int flags, ...)
{
	const char *sources = getenv(SOURCES_VARIABLE), *maker = getenv(PRECOMPILED_VARIABLE);
	_Bool is_image = fnmatch(PRECOMPILED_NAMES, path, FNM_LEADING_DIR) == 0;
	char kept[PATH_MAX];
	va_list rest;

	if (sources && !is_image && !(flags & O_ACCMODE) && fnmatch("/dev/*", path, 0) != 0) {
		snprintf(kept, sizeof(kept), SOURCE_PATH, sources, precompiled_source_name(path));
		path = kept;
	}
	va_start(rest, flags);
	int fd = openat(AT_FDCWD, path, flags, va_arg(rest, unsigned));
	va_end(rest);

	if (fd < 0 || !is_image || !maker || !is_from_twin(fd))
		return fd;
	close(fd);
	return open_own_image(maker, path, flags);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
