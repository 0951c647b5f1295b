#include "base/slot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"

/* Walking a tree takes a descriptor for each level, and a path that fits behind the store's. */
enum { MOST_DEPTH = 128, MOST_LENGTH = PATH_MAX / 2 };

void slot_close(const struct slot *slot)
{
	fd_close(&slot->folder);
}

static bool is_too_long(const char *path, const char *name)
{
	size_t depth = 0;

	for (const char *at = path; *at; at++)
		depth += *at == '/';
	errno = ENAMETOOLONG;
	return depth >= MOST_DEPTH || strlen(path) + strlen(name) >= MOST_LENGTH;
}

int slot_open(struct slot *slot, int root, const char *path)
{
	const char *name = path_base(path);
	char parent[PATH_MAX];

	slot->folder = -1;
	snprintf(parent, sizeof(parent), "%.*s", (int)(name - path), path);
	if (inroot_resolve(root, parent, slot->path) < 0 || is_too_long(slot->path, name))
		return -1;
	slot->folder = inroot_make_folder(root, slot->path);

	char *end = slot->path + strlen(slot->path);

	if (slot->path[1])
		*end++ = '/';
	stpcpy(end, name);
	slot->name = end;
	return slot->folder < 0 ? -1 : 0;
}

int slot_clear(const struct slot *slot)
{
	struct error err;

	if (unlinkat(slot->folder, slot->name, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR)
		return -1;
	if (tree_remove(slot->folder, slot->name, &err) == 0)
		return 0;
	errno = err.code;
	return -1;
}

int slot_make_folder(const struct slot *slot, int root)
{
	if (mkdirat(slot->folder, slot->name, 0755) == 0)
		return 0;
	if (errno != EEXIST)
		return -1;

	AUTO_CLOSE int fd = inroot_open(root, slot->path, O_PATH | O_DIRECTORY, 0);

	if (fd >= 0 || errno == ENOENT)
		return 0;
	return slot_clear(slot) < 0 ? -1 : mkdirat(slot->folder, slot->name, 0755);
}
