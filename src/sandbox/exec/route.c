/* What the tracer does about one exec. It decides only whether the dispatcher is needed. */
#include "sandbox/exec/exec.h"

/* This runs for every exec of a build of any length, so it allocates nothing. */

/* Opens `path` as process `pid` would, if it may execute it. */
static int open_as(pid_t pid, const char *path)
{
	char ours[PATH_MAX + 64];
	const char *own = after_prefix(path, "/proc/self/"), *fd = after_prefix(path, "/dev/fd/");

	if (own || fd)
		snprintf(ours, sizeof(ours), "/proc/%d/%s%s", pid, fd ? "fd/" : "", fd ? fd : own);
	else if (*path != '/')
		snprintf(ours, sizeof(ours), "/proc/%d/cwd/%s", pid, path);
	else
		snprintf(ours, sizeof(ours), "%s", path);
	if (!S_ISREG(path_mode(ours)) || access(ours, X_OK) < 0)
		return -1;
	return open(ours, O_RDONLY | O_CLOEXEC);
}

static bool read_link(char *target, const char *pattern, int first, int second)
{
	char link[64];

	snprintf(link, sizeof(link), pattern, first, second);

	ssize_t length = readlink(link, target, PATH_MAX - 1);

	target[length < 0 ? 0 : length] = '\0';
	return length > 0;
}

static bool lies_in(const char *root, int fd)
{
	char real[PATH_MAX];

	return *root && read_link(real, "/proc/self/fd/%d", fd, 0) && path_below(real, root);
}

static bool needs_dispatcher(const char *root, pid_t pid, const char *path, int depth)
{
	AUTO_CLOSE int fd = open_as(pid, path);
	char relocated[PATH_MAX];
	struct program program;

	if (fd < 0 || program_read(fd, &program) < 0)
		return false;
	switch (program.kind) {
	case PROGRAM_FOREIGN:
		return program.arch != NULL;
	case PROGRAM_WINDOWS:
		return true;
	case PROGRAM_NATIVE:
		return program.interpreter[0] && lies_in(root, fd);
	case PROGRAM_SCRIPT:
		return relocate_program(root, program.interpreter, relocated) ||
		       (depth < SHEBANG_DEPTH - 1 &&
			needs_dispatcher(root, pid, program.interpreter, depth + 1));
	default:
		return false;
	}
}

/* By name where the file has one, since the descriptor may close at the exec. */
static bool name_by_descriptor(pid_t pid, int dir, int flags, char *path)
{
	char named[PATH_MAX];

	if (!*path && !(flags & AT_EMPTY_PATH))
		return false;
	if (!read_link(named, "/proc/%d/fd/%d", pid, dir) || !path_exists(named))
		snprintf(named, sizeof(named), "/dev/fd/%d", dir);

	size_t length = strlen(named);

	if (*path && (size_t)snprintf(named + length, sizeof(named) - length, "/%s", path) >=
			     sizeof(named) - length)
		return false;
	stpcpy(path, named);
	return true;
}

enum route route_exec(const char *root, pid_t pid, int dir, int flags, char *path)
{
	char relocated[PATH_MAX];
	bool moved = relocate_program(root, path, relocated);
	struct stat status;

	if (moved)
		stpcpy(path, relocated);
	if (*path != '/' && dir != AT_FDCWD && !name_by_descriptor(pid, dir, flags, path))
		return ROUTE_KERNEL;
	if ((flags & AT_SYMLINK_NOFOLLOW) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
		return ROUTE_KERNEL;
	if (needs_dispatcher(root, pid, path, 0))
		return ROUTE_DISPATCHER;
	return moved ? ROUTE_RELOCATED : ROUTE_KERNEL;
}
