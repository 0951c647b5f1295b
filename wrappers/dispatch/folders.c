/* An overlay that an ordinary user has mounted cannot rename a folder of a lower layer, and answers
 * EXDEV. It can once the folder is wholly in the upper one. */
#include <linux/magic.h>
#include <sys/vfs.h>

#include "wrappers/dispatch/dispatch.h"

static int take_attributes(const char *path, const struct stat *status)
{
	const struct timespec times[] = {status->st_atim, status->st_mtim};

	if (chown(path, status->st_uid, status->st_gid) < 0 && errno != EPERM)
		return -1;
	return chmod(path, status->st_mode & 07777) < 0 ? -1 : utimensat(AT_FDCWD, path, times, 0);
}

/* A rename copies a file up. After a failure, such as a full disk, all goes back. */
static int move_entries(const char *from, const char *to)
{
	LIST_EACH (const char, name, tree_names(AT_FDCWD, from)) {
		const char *old = path_join(from, name), *new = path_join(to, name);

		if (rename(old, new) < 0 &&
		    (errno != EXDEV || folder_make_movable(old) < 0 || rename(old, new) < 0))
			return -1;
	}
	return 0;
}

int folder_make_movable(const char *named)
{
	const char *path = path_absolute(named);
	char *fresh = path_join(path_folder(path), ".crossbox-XXXXXX");
	struct stat status, parent;
	struct statfs system;

	if (statfs(path, &system) < 0 || system.f_type != OVERLAYFS_SUPER_MAGIC ||
	    lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) ||
	    stat(path_folder(path), &parent) < 0 || parent.st_dev != status.st_dev ||
	    !mkdtemp(fresh))
		return -1;
	if (move_entries(path, fresh) == 0 && take_attributes(fresh, &status) == 0 &&
	    rename(fresh, path) == 0)
		return 0;
	chmod(fresh, 0700);
	move_entries(fresh, path);
	rmdir(fresh);
	return -1;
}
