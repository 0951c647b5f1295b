/* A twin's /proc/cpuinfo is the one that qemu makes up. The real one stays in its place, for
 * native programs, and because a file mounted in /proc would deny a nested box its own. */
#include <sys/wait.h>

#include "wrappers/shim/shim.h"

static bool is_cpuinfo(int folder, const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;
	struct stat theirs, ours;

	return path && strcmp(slash ? slash + 1 : path, "cpuinfo") == 0 &&
	       shim_message()->cpuinfo_command &&
	       syscall(SYS_newfstatat, folder, path, &theirs, 0) == 0 &&
	       syscall(SYS_newfstatat, AT_FDCWD, "/proc/cpuinfo", &ours, 0) == 0 &&
	       theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

/* The twin may be a shell, which must not hear of a child. This one ends without a signal, and
 * only a wait that asks for such children sees it. An exec would undo that, so it forks again. */
static bool run_unseen(char *const *command, int output)
{
	long child = syscall(SYS_clone, 0, NULL, NULL, NULL, 0);
	int status = 1;

	if (child != 0)
		return child > 0 && waitpid((pid_t)child, &status, (int)__WCLONE) > 0 &&
		       status == 0;
	signal(SIGCHLD, SIG_DFL);
	if (syscall(SYS_fork) == 0) {
		dup2(output, STDOUT_FILENO);
		execve(command[0], command, (char *[]){NULL});
		_exit(1);
	}
	_exit(wait(&status) < 0 || status != 0);
}

static int open_cpuinfo(int flags)
{
	int fd = (int)syscall(SYS_memfd_create, "cpuinfo", 0);
	sigset_t all, before;

	if (fd < 0)
		return -1;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);

	bool is_written = run_unseen(shim_message()->cpuinfo_command, fd);

	sigprocmask(SIG_SETMASK, &before, NULL);
	if (is_written && lseek(fd, 0, SEEK_SET) == 0 &&
	    fcntl(fd, F_SETFD, flags & O_CLOEXEC ? FD_CLOEXEC : 0) == 0)
		return fd;
	close(fd);
	errno = EIO;
	return -1;
}

int openat(int folder, const char *path, int flags, ...)
{
	bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	va_list rest;

	va_start(rest, flags);
	mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
	va_end(rest);

	if ((flags & (O_ACCMODE | O_PATH | O_DIRECTORY)) == O_RDONLY && is_cpuinfo(folder, path))
		return open_cpuinfo(flags);
	return (int)syscall(SYS_openat, folder, shim_path(path), flags, mode);
}

/* `stream` is NULL for a new one. */
static FILE *open_stream(const char *path, const char *mode, FILE *stream)
{
	char made_up[32];
	int fd = -1;

	if (*mode == 'r' && is_cpuinfo(AT_FDCWD, path)) {
		fd = open_cpuinfo(O_CLOEXEC);
		if (fd < 0)
			return NULL;
		snprintf(made_up, sizeof(made_up), "/proc/self/fd/%d", fd);
		path = made_up;
	}
	path = shim_path(path);
	stream = stream ? NEXT(freopen)(path, mode, stream) : NEXT(fopen)(path, mode);
	if (fd >= 0)
		close(fd);
	return stream;
}

FILE *fopen(const char *path, const char *mode)
{
	return open_stream(path, mode, NULL);
}

FILE *freopen(const char *path, const char *mode, FILE *stream)
{
	return open_stream(path, mode, stream);
}

/* The other names of these calls: for large files, and under _FORTIFY_SOURCE. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __open_2(const char *path, int flags)
{
	return open(path, flags);
}

int __openat_2(int folder, const char *path, int flags)
{
	return openat(folder, path, flags);
}

int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));
int __openat64_2(int folder, const char *path, int flags) __attribute__((alias("__openat_2")));
// NOLINTEND(bugprone-reserved-identifier)
int openat64(int folder, const char *path, int flags, ...) __attribute__((alias("openat")));
FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
FILE *freopen64(const char *path, const char *mode, FILE *stream) __attribute__((alias("freopen")));
