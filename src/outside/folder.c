/* The files of an outside folder on the disk, and which of them are ours to replace. */
#include "box/places.h"
#include "outside/outside.h"

enum { MOST_BYTES = 1 << 16 };

#define OUR_TARGETS OUTSIDE_ROOT "/*|/*/" STORE_VIEWS "/*/" VIEW_ROOT

static bool is_not_ours(const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return false;
	if (S_ISLNK(status.st_mode))
		return !link_read(AT_FDCWD, path) ||
		       !text_matches(link_read(AT_FDCWD, path), OUR_TARGETS);

	const char *text = S_ISREG(status.st_mode) ? file_read_text(path, MOST_BYTES) : NULL;

	return !text || !strstr(text, OUTSIDE_MARK);
}

/* By rename, since the other jobs of a parallel build are using the link. */
static int replace_link(const char *path, const char *target)
{
	const char *draft = format("%s.%d", path, getpid());

	return symlink(target, draft) < 0 ? -1 : rename(draft, path);
}

static int write_file(const char *path, const struct outside_file *file)
{
	if (folder_make(path_folder(path)) < 0)
		return -1;
	if (!file->text)
		return replace_link(path, file->target);
	/* A new time would make build systems configure again. */
	if (equal(file_read_text(path, MOST_BYTES), file->text))
		return 0;
	return file_replace(path, file->text, strlen(file->text),
			    after_prefix(file->text, "#!") ? 0755 : 0644);
}

struct sweep {
	const char *folder;
	struct list kept;
};

/* Commands, and links into the toolkit. A copy of a toolchain file is the user's. */
static int remove_stale(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct sweep *sweep = context;
	const char *path = path_join(sweep->folder, entry->path);

	if (S_ISDIR(entry->status.st_mode))
		return equal(entry->path, "bin") ? 0 : TREE_SKIP;
	if (text_in(&sweep->kept, entry->path) || is_not_ours(path))
		return 0;
	if (path_below(entry->path, "bin") ||
	    (S_ISLNK(entry->status.st_mode) &&
	     equal(path_base(link_read(AT_FDCWD, path)), entry->name)))
		return tree_remove(entry->dir, entry->name, err);
	return 0;
}

int outside_fill(const char *folder, const struct list *files, struct error *err)
{
	struct sweep sweep = {.folder = folder};

	LIST_EACH (const struct outside_file, file, *files) {
		if (is_not_ours(path_join(folder, file->path)))
			return fail(err,
				    "%s exists, and `crossbox wrap` did not write it\n"
				    "move it away, or name a new folder",
				    path_join(folder, file->path));
		list_add(&sweep.kept, file->path);
	}
	LIST_EACH (const struct outside_file, file, *files)
		if (write_file(path_join(folder, file->path), file) < 0)
			return fail_errno(err, "cannot write %s\nname a folder that can be written",
					  path_join(folder, file->path));
	return tree_walk(AT_FDCWD, folder, remove_stale, &sweep, err);
}

int outside_renew_root(const char *folder, const char *root, struct error *err)
{
	const char *path = path_join(folder, OUTSIDE_ROOT), *target = link_read(AT_FDCWD, path);

	if (equal(target, root))
		return 0;
	if (!target || is_not_ours(path))
		return fail(err,
			    "%s has been moved or changed since `crossbox wrap` wrote it\n"
			    "run `crossbox wrap` on it again",
			    folder);
	if (replace_link(path, root) == 0)
		return 0;
	return fail_errno(err,
			  "the box has changed, and %s cannot follow it\n"
			  "have the folder's owner run `crossbox wrap` on it again",
			  path);
}
