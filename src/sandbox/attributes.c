/* Landlock does not cover a file's owner, mode, times and extended attributes, nor its length
 * before Linux 6.2, and root may change those of every file. So without namespaces the tracer looks
 * at each such call of root's. The command could swap the path between the look and the call: this
 * stops a `chown -R` that strays, not an attack. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/internal.h"

enum { SYSCALL_FCHMODAT2 = 452, SYSCALL_SETXATTRAT = 463, SYSCALL_REMOVEXATTRAT = 466 };

static const struct attribute_call calls[] = {
	{SYS_chown, .path = 1},
	{SYS_lchown, .path = 1, .keeps_link = true},
	{SYS_fchown, .descriptor = 1},
	{SYS_fchownat, .descriptor = 1, .path = 2, .flags = 5},
	{SYS_chmod, .path = 1},
	{SYS_fchmod, .descriptor = 1},
	{SYS_fchmodat, .descriptor = 1, .path = 2},
	{SYSCALL_FCHMODAT2, .descriptor = 1, .path = 2, .flags = 4},
	{SYS_utime, .path = 1},
	{SYS_utimes, .path = 1},
	{SYS_futimesat, .descriptor = 1, .path = 2},
	{SYS_utimensat, .descriptor = 1, .path = 2, .flags = 4},
	{SYS_setxattr, .path = 1},
	{SYS_lsetxattr, .path = 1, .keeps_link = true},
	{SYS_fsetxattr, .descriptor = 1},
	{SYSCALL_SETXATTRAT, .descriptor = 1, .path = 2, .flags = 3},
	{SYS_removexattr, .path = 1},
	{SYS_lremovexattr, .path = 1, .keeps_link = true},
	{SYS_fremovexattr, .descriptor = 1},
	{SYSCALL_REMOVEXATTRAT, .descriptor = 1, .path = 2, .flags = 3},
	{SYS_truncate, .path = 1},
};

const struct attribute_call *attribute_call_at(size_t index)
{
	return index < COUNT_OF(calls) ? &calls[index] : NULL;
}

struct list attributes_free_folders(const struct sandbox *sandbox)
{
	struct list folders = {0};

	LIST_ADD(&folders, sandbox->run_folder, path_absolute("/dev/shm"), "/dev/pts");
	LIST_EACH (const struct mount, mount, &sandbox->plan->mounts)
		if (mount->kind == MOUNT_WRITABLE)
			list_add(&folders, path_absolute(mount->host));
	return folders;
}

/* The rest runs for each such call of a build, so it allocates nothing. */

static bool lies_in(const struct list *folders, int fd)
{
	char link[32], real[PATH_MAX] = "";
	struct stat status;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, real, sizeof(real) - 1) < 0 || fstat(fd, &status) < 0)
		return false;
	if (*real != '/' || !status.st_nlink) /* a pipe, or a file without a name */
		return true;
	LIST_EACH (const char, folder, folders)
		if (path_below(real, folder))
			return true;
	return false;
}

bool attributes_may_change(const struct list *folders, pid_t pid, int dir, const char *path,
			   bool keeps_link)
{
	const char *own = after_prefix(path, "/proc/self/"), *fd = after_prefix(path, "/dev/fd/");
	char start[64];

	if (own || fd) {
		snprintf(start, sizeof(start), "/proc/%d/%s", pid, fd ? "fd" : "");
		path = fd ? fd : own;
	} else if (dir == AT_FDCWD || *path == '/') {
		snprintf(start, sizeof(start), "/proc/%d/cwd", pid);
	} else {
		snprintf(start, sizeof(start), "/proc/%d/fd/%d", pid, dir);
	}

	AUTO_CLOSE int base = open(start, O_PATH | O_CLOEXEC);

	if (base < 0)
		return errno == ENOENT; /* the kernel will say that the descriptor is bad */
	if (!*path)
		return lies_in(folders, base);

	AUTO_CLOSE int file =
		openat(base, path, O_PATH | O_CLOEXEC | (keeps_link ? O_NOFOLLOW : 0));

	if (file < 0) /* the call itself will fail in the same way */
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES;
	return lies_in(folders, file);
}
