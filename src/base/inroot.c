#include "base/inroot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/tree.h"

enum { MOST_LINKS = 40, NO_MAGIC_LINKS = 0x02, IN_ROOT = 0x10, SYSCALL_OPENAT2 = 437 };
enum { MOST_TEXT = 1 << 28 };

static int too_long(void)
{
	errno = ENAMETOOLONG;
	return -1;
}

int inroot_resolve(int root, const char *path, char *resolved)
{
	char rest[PATH_MAX], target[PATH_MAX];
	size_t used = 0;
	int links = 0;

	if (snprintf(rest, sizeof(rest), "%s", path) >= (int)sizeof(rest))
		return too_long();
	for (const char *at = rest; *(at += strspn(at, "/"));) {
		size_t length = strcspn(at, "/"), parent = used;
		const char *name = at;

		at += length;
		if (length <= 2 && strncmp(name, "..", length) == 0) {
			while (length == 2 && used && resolved[--used] != '/')
				continue;
			continue;
		}
		if (used + length + 2 > PATH_MAX)
			return too_long();
		used += (size_t)sprintf(resolved + used, "/%.*s", (int)length, name);

		ssize_t size = readlinkat(root, resolved + 1, target, sizeof(target));

		if (size <= 0)
			continue;
		if (++links > MOST_LINKS) {
			errno = ELOOP;
			return -1;
		}
		if ((size_t)size + strlen(at) >= sizeof(target))
			return too_long();
		used = target[0] == '/' ? 0 : parent;
		stpcpy(target + size, at);
		stpcpy(rest, target);
		at = rest;
	}
	stpcpy(resolved + used, used ? "" : "/");
	return 0;
}

/* For kernels before 5.6. Each step refuses links, so a swap after resolving is caught. */
static int open_by_steps(int root, const char *path, int flags)
{
	char resolved[PATH_MAX], *name = resolved + 1;
	const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
	bool keep_last = (flags & (O_NOFOLLOW | O_EXCL)) && *last && !equal(last, "..");

	if (inroot_resolve(root, keep_last ? text_copy(path, (size_t)(last - path)) : path,
			   resolved) < 0)
		return -1;
	if (keep_last)
		name = format("%s%s%s", name, *name ? "/" : "", last);

	AUTO_CLOSE int folder = fcntl(root, F_DUPFD_CLOEXEC, 0);

	for (char *end; folder >= 0 && (end = strchr(name, '/')); name = end + 1) {
		*end = '\0';

		int next = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		fd_close(&folder);
		folder = next;
	}
	return folder < 0 ? -1 : openat(folder, *name ? name : ".", flags | O_NOFOLLOW, 0);
}

int inroot_open(int root, const char *path, int flags)
{
	struct {
		uint64_t flags, mode, resolve;
	} how = {(unsigned)flags | O_CLOEXEC, 0, IN_ROOT | NO_MAGIC_LINKS};
	int fd = (int)syscall(SYSCALL_OPENAT2, root, *path ? path : ".", &how, sizeof(how));

	/* EPERM: an old seccomp profile. EAGAIN: a rename elsewhere raced with "..". */
	if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN))
		return open_by_steps(root, path, flags | O_CLOEXEC);
	return fd;
}

int inroot_make_folder(int root, const char *path)
{
	char resolved[PATH_MAX];
	int fd = inroot_open(root, path, O_PATH | O_DIRECTORY);

	if (fd >= 0 || errno != ENOENT)
		return fd;
	if (inroot_resolve(root, path, resolved) < 0)
		return -1;

	char *slash = strrchr(resolved, '/');

	if (!slash[1])
		return inroot_open(root, "/", O_PATH | O_DIRECTORY);
	*slash = '\0';

	AUTO_CLOSE int parent = inroot_make_folder(root, resolved);

	if (parent < 0 || (mkdirat(parent, slash + 1, 0755) < 0 && errno != EEXIST))
		return -1;
	return openat(parent, slash + 1, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool inroot_exists(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_PATH);

	return fd >= 0;
}

mode_t inroot_mode(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_PATH | O_NOFOLLOW);
	struct stat status;

	return fd < 0 || fstat(fd, &status) < 0 ? 0 : status.st_mode;
}

const char *inroot_read(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_RDONLY | O_NONBLOCK);

	return fd < 0 ? NULL : fd_read(fd, MOST_TEXT, NULL);
}

struct list inroot_names(int root, const char *folder)
{
	AUTO_CLOSE int fd = inroot_open(root, folder, O_PATH | O_DIRECTORY);

	return tree_names(fd, ".");
}
