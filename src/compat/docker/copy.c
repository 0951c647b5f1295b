/* `docker cp`. Paths in a container are opened through its root's descriptor, and those in the
 * destination through that folder's, so no link that a build has made leads anywhere else. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/tree.h"
#include "compat/docker/internal.h"

struct side {
	int root;
	const char *written; /* as the caller gave it */
	const char *path;    /* absolute, in `root` */
	bool is_in_container;
};

static int open_side(const struct call *call, const char *written, struct side *side,
		     struct error *err)
{
	const char *colon = strchr("/.", *written) ? NULL : strchr(written, ':');
	struct container container;
	struct agent_reply reply;

	*side = (struct side){-1, written, .is_in_container = colon};
	if (equal(written, "-"))
		return fail(
			err,
			"%s: crossbox does not copy through '-'\npipe tar through `docker exec -i`",
			call->command);
	if (!colon) {
		side->root = open("/", O_PATH | O_CLOEXEC);
		side->path = path_join(path_absolute(path_folder(written)), path_base(written));
		return 0;
	}
	side->path = path_join("/", colon + 1);
	if (container_find(&call->engine, text_copy(written, (size_t)(colon - written)), &container,
			   err) < 0)
		return -1;
	return agent_ask(&container, (struct agent_request){.verb = AGENT_ROOT}, &reply,
			 &side->root, err);
}

/* A file replaces a file or link, and a folder merges into a folder. */
static int put(const struct tree_entry *entry, int top, const char *path, struct error *err)
{
	AUTO_CLOSE int folder = inroot_open(top, path_folder(path), O_PATH | O_DIRECTORY, 0);
	const char *name = path_base(path);
	bool is_folder = S_ISDIR(entry->status.st_mode);
	struct stat old;

	if (folder < 0)
		return fail_errno(err, "cannot copy into %s", path_folder(path));
	if (!entry->leaving && fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0) {
		if (is_folder != S_ISDIR(old.st_mode))
			return fail(
				err,
				"cannot copy %s: only one of it and the %s that is there is a folder\nremove that one",
				entry->path, name);
		if (is_folder)
			return 0;
		unlinkat(folder, name, 0);
	}
	return tree_copy_entry(entry, folder, name, err);
}

static int put_below(const struct tree_entry *entry, void *top, struct error *err)
{
	return put(entry, *(int *)top, path_join("/", entry->path), err);
}

static int copy_folder(int from, const struct side *to, const char *path, struct error *err)
{
	AUTO_CLOSE int parent = inroot_open(to->root, path_folder(path), O_PATH | O_DIRECTORY, 0);
	struct stat status;

	if (fstat(from, &status) == 0)
		mkdirat(parent, path_base(path), (status.st_mode & 0777) | S_IRWXU);

	AUTO_CLOSE int top = inroot_open(to->root, path, O_PATH | O_DIRECTORY, 0);

	if (top < 0) {
		error_set(err, errno, "cannot copy a folder to %s", to->written);
		return advise(err, "name a folder, or a new name in one that exists");
	}
	return tree_walk(from, ".", put_below, &top, err);
}

static int copy(const struct side *from, const struct side *to, struct error *err)
{
	bool only_contents = has_suffix(from->written, "/.") || equal(from->written, ".");
	const char *source = path_clean(from->path), *name = path_base(source);
	AUTO_CLOSE int parent =
		inroot_open(from->root, path_folder(source), O_PATH | O_DIRECTORY, 0);
	AUTO_CLOSE int existing = inroot_open(to->root, to->path, O_PATH | O_DIRECTORY, 0);
	const char *path =
		path_clean(existing >= 0 && !only_contents ? path_join(to->path, name) : to->path);
	struct tree_entry entry = {parent, *name ? name : ".", .path = source};
	char target[PATH_MAX] = "";

	if (fstatat(parent, entry.name, &entry.status, AT_SYMLINK_NOFOLLOW) < 0) {
		error_set(err, ENOENT, "cannot copy %s", from->written);
		return advise(err, "a path in a container begins at its root");
	}
	if (S_ISDIR(entry.status.st_mode) || only_contents || has_suffix(from->written, "/")) {
		AUTO_CLOSE int folder = inroot_open(from->root, source, O_PATH | O_DIRECTORY, 0);

		return folder < 0 ? fail_errno(err, "cannot copy %s", from->written)
				  : copy_folder(folder, to, path, err);
	}
	if (existing < 0 && has_suffix(to->written, "/"))
		return fail(err, "cannot copy to %s: there is no such folder\nmake it first",
			    to->written);
	if (readlinkat(parent, name, target, sizeof(target) - 1) > 0)
		entry.target = target;
	return put(&entry, to->root, path, err);
}

int docker_copy(struct call *call, struct error *err)
{
	struct side from, to;

	if (open_side(call, call->operands.items[0], &from, err) < 0 ||
	    open_side(call, call->operands.items[1], &to, err) < 0)
		return -1;
	if (from.is_in_container == to.is_in_container)
		return fail(
			err,
			"%s: exactly one of the two paths must be in a container\nwrite that as NAME:PATH",
			call->command);
	return copy(&from, &to, err);
}
