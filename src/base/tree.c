#include "base/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

struct walk {
	tree_visitor *visit;
	void *context;
	const char *top;
	char path[PATH_MAX], target[PATH_MAX];
};

static int walk_folder(struct walk *walk, int parent, const char *name, struct error *err);

static int read_entry(struct tree_entry *entry, char *target)
{
	if (fstatat(entry->dir, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	if (!S_ISLNK(entry->status.st_mode))
		return 0;
	entry->target = memset(target, 0, PATH_MAX);
	return (int)readlinkat(entry->dir, entry->name, target, PATH_MAX - 1);
}

static int walk_entry(struct walk *walk, int dir, const char *name, struct error *err)
{
	struct tree_entry entry = {.dir = dir, .name = name, .path = walk->path};

	if (read_entry(&entry, walk->target) < 0) {
		if (errno == ENOENT)
			return 0; /* it was removed after its folder was listed */
		return fail_errno(err, "cannot read %s/%s", walk->top, walk->path);
	}

	int verdict = walk->visit(&entry, walk->context, err);

	if (verdict != 0 || !S_ISDIR(entry.status.st_mode))
		return verdict;
	if (walk_folder(walk, dir, name, err) < 0)
		return -1;
	entry.leaving = true;
	return walk->visit(&entry, walk->context, err);
}

/* Names come from malloc here, so that memory follows a tree's depth and not its size. */
static char **read_names(DIR *folder, size_t *count)
{
	size_t room = 16;
	char **names = malloc(room * sizeof(*names));

	for (struct dirent *entry; names && (entry = readdir(folder));) {
		if (equal(entry->d_name, ".") || equal(entry->d_name, ".."))
			continue;
		if (*count == room)
			names = reallocarray(names, room *= 2, sizeof(*names));
		if (!names || !(names[(*count)++] = strdup(entry->d_name)))
			abort();
	}
	if (!names)
		abort();
	text_sort(&(struct list){.items = (void **)names, .count = *count});
	return names;
}

static int walk_folder(struct walk *walk, int parent, const char *name, struct error *err)
{
	size_t length = strlen(walk->path), room = sizeof(walk->path) - length, count = 0;
	int fd = openat(parent, name,
			O_RDONLY | O_DIRECTORY | O_CLOEXEC | (length ? O_NOFOLLOW : 0));
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	int result = 0;

	if (!folder)
		return fail_errno(err, "cannot open %s/%s", walk->top, walk->path);

	char **names = read_names(folder, &count);

	for (size_t i = 0; i < count; i++) {
		if (result >= 0 && (size_t)snprintf(walk->path + length, room, "%s%s",
						    length ? "/" : "", names[i]) >= room)
			result = fail(err, "%s holds a path longer than %d bytes", walk->top,
				      PATH_MAX);
		if (result >= 0)
			result = walk_entry(walk, fd, names[i], err);
		free(names[i]);
	}
	walk->path[length] = '\0';
	free(names);
	closedir(folder);
	return result < 0 ? -1 : 0;
}

int tree_walk(int dir, const char *path, tree_visitor *visit, void *context, struct error *err)
{
	struct walk walk = {.visit = visit, .context = context, .top = path};

	return walk_folder(&walk, dir, path, err);
}

struct list tree_names(int dir, const char *path)
{
	int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	struct list names = {0};

	if (!folder)
		return names;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (!equal(entry->d_name, ".") && !equal(entry->d_name, ".."))
			list_add(&names, format("%s", entry->d_name));
	text_sort(&names);
	closedir(folder);
	return names;
}

static int remove_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	bool is_folder = S_ISDIR(entry->status.st_mode);

	(void)context;
	if (is_folder && !entry->leaving) {
		if ((entry->status.st_mode & S_IRWXU) != S_IRWXU)
			fchmodat(entry->dir, entry->name, S_IRWXU, 0);
		return 0;
	}
	if (unlinkat(entry->dir, entry->name, is_folder ? AT_REMOVEDIR : 0) < 0 && errno != ENOENT)
		return fail_errno(err, "cannot remove %s", entry->path);
	return 0;
}

int tree_remove(int dir, const char *path, struct error *err)
{
	struct walk walk = {.visit = remove_entry, .top = path, .path = "."};

	return walk_entry(&walk, dir, path, err);
}

static int copy_file(const struct tree_entry *entry, int to, const char *path)
{
	AUTO_CLOSE int source = openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	if (source < 0)
		return -1;

	AUTO_CLOSE int copy = openat(to, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return copy < 0 ? -1 : fd_copy(source, copy);
}

int tree_copy_entry(const struct tree_entry *entry, int to, const char *path, struct error *err)
{
	const struct timespec times[] = {entry->status.st_atim, entry->status.st_mtim};
	mode_t mode = entry->status.st_mode;
	int result = 0;

	if (S_ISDIR(mode) && !entry->leaving)
		return mkdirat(to, path, 0700) < 0 ? fail_errno(err, "cannot make %s", path) : 0;
	if (S_ISREG(mode))
		result = copy_file(entry, to, path);
	else if (S_ISLNK(mode))
		result = symlinkat(entry->target, to, path);
	else if (S_ISFIFO(mode))
		result = mkfifoat(to, path, 0600);
	else if (!S_ISDIR(mode))
		return 0; /* sockets and devices mean nothing in a copy */
	/* The copy may lie where a build can put a link in its place. */
	if (result < 0 ||
	    (!S_ISLNK(mode) && fchmodat(to, path, mode & 01777, AT_SYMLINK_NOFOLLOW) < 0) ||
	    utimensat(to, path, times, AT_SYMLINK_NOFOLLOW) < 0)
		return fail_errno(err, "cannot copy %s", entry->path);
	return 0;
}

int tree_link_entry(const struct tree_entry *entry, int to, const char *path, struct error *err)
{
	if (!S_ISDIR(entry->status.st_mode) && linkat(entry->dir, entry->name, to, path, 0) == 0)
		return 0;
	return tree_copy_entry(entry, to, path, err);
}
