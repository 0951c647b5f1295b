#include "base/edit.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"

enum { MOST_TEXT = 64 << 20 };

bool edit_exists(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_PATH, 0);

	return fd >= 0;
}

bool edit_is_real_folder(int root, const char *path)
{
	char resolved[PATH_MAX];
	AUTO_CLOSE int fd = inroot_open(root, path, O_PATH | O_DIRECTORY, 0);

	return fd >= 0 && inroot_resolve(root, path, resolved) == 0 && equal(resolved + 1, path);
}

static int add_name(const struct tree_entry *entry, void *names, struct error *err)
{
	(void)err;
	list_add(names, format("%s", entry->name));
	return TREE_SKIP;
}

struct list edit_names(int root, const char *folder)
{
	AUTO_CLOSE int fd = inroot_open(root, folder, O_PATH | O_DIRECTORY, 0);
	struct list names = {0};
	struct error ignored;

	if (fd >= 0)
		tree_walk(fd, ".", add_name, &names, &ignored);
	return names;
}

const char *edit_read(int root, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(root, path, O_RDONLY | O_NONBLOCK, 0);

	return fd < 0 ? NULL : fd_read(fd, MOST_TEXT, NULL);
}

static int make_parent(int root, const char *path)
{
	return inroot_make_folder(root, path_folder(path));
}

static int open_parent(int root, const char *path)
{
	return inroot_open(root, path_folder(path), O_PATH | O_DIRECTORY, 0);
}

int edit_write(int root, const char *path, const void *data, size_t size, struct error *err)
{
	AUTO_CLOSE int parent = make_parent(root, path);
	AUTO_CLOSE int fd = parent < 0 ? -1
				       : openat(parent, path_base(path),
						O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd < 0 && errno == EEXIST)
		return 0;
	if (fd < 0 || fchmod(fd, 0644) < 0 || fd_write(fd, data, size) < 0)
		return fail_errno(err, "cannot write %s", path);
	return 0;
}

int edit_link(int root, const char *path, const char *target, struct error *err)
{
	AUTO_CLOSE int parent = make_parent(root, path);

	if (parent < 0 || (symlinkat(target, parent, path_base(path)) < 0 && errno != EEXIST))
		return fail_errno(err, "cannot make the link %s", path);
	return 0;
}

int edit_remove(int root, const char *path, struct error *err)
{
	AUTO_CLOSE int parent = open_parent(root, path);

	return parent < 0 ? 0 : tree_remove(parent, path_base(path), err);
}

static int merge_folder(int root, const char *from, const char *to, struct error *err)
{
	struct list names = edit_names(root, from);

	LIST_EACH (const char, name, &names)
		if (edit_move(root, path_join(from, name), path_join(to, name), err) < 0)
			return -1;
	return edit_remove(root, from, err);
}

int edit_move(int root, const char *from, const char *to, struct error *err)
{
	AUTO_CLOSE int source = open_parent(root, from);
	struct stat status;

	if (source < 0 || fstatat(source, path_base(from), &status, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;
	if (edit_is_real_folder(root, from) && edit_is_real_folder(root, to))
		return merge_folder(root, from, to, err);

	AUTO_CLOSE int target = make_parent(root, to);

	if (target >= 0 && fstatat(target, path_base(to), &status, AT_SYMLINK_NOFOLLOW) == 0)
		return 0;
	if (target < 0 || renameat(source, path_base(from), target, path_base(to)) < 0)
		return fail_errno(err, "cannot move %s to %s", from, to);
	return 0;
}
