#include "view/changes.h"

/* What the sandbox has mounted, and what differs from one installation to the next. */
#define LEFT_OUT                                                                                    \
	".crossbox|dev|proc|sys|tmp|var/tmp|var/cache/ldconfig/*|etc/ld.so.cache|"                  \
	"var/cache/debconf/*-old|var/lib/dpkg/*-old|var/lib/dpkg/lock*|var/lib/dpkg/triggers/Lock|" \
	"var/cache/apt/archives/lock|usr/sbin/policy-rc.d"

struct comparison {
	int after, before, upper, changes;
	struct list removed;
};

/* Through no link, since either tree may have one where the other has a folder. */
static int folder_of(int root, const char *path)
{
	char folder[PATH_MAX], resolved[PATH_MAX];

	snprintf(folder, sizeof(folder), "/%s", path);
	*strrchr(folder, '/') = '\0';
	if (root < 0 ||
	    (*folder && (inroot_resolve(root, folder, resolved) < 0 || !equal(resolved, folder))))
		return -1;
	return inroot_open(root, *folder ? folder : "/", O_PATH | O_DIRECTORY);
}

enum likeness { ABSENT, SAME, OTHER };

static enum likeness likeness_in(int root, const struct tree_entry *entry)
{
	AUTO_CLOSE int folder = folder_of(root, entry->path);
	const struct stat *own = &entry->status;
	struct stat other;

	if (folder < 0 || fstatat(folder, entry->name, &other, AT_SYMLINK_NOFOLLOW) < 0)
		return ABSENT;
	if ((own->st_mode ^ other.st_mode) & S_IFMT)
		return OTHER;
	if (entry->target)
		return equal(link_read(folder, entry->name), entry->target) ? SAME : OTHER;
	return S_ISDIR(own->st_mode) ||
			       (own->st_size == other.st_size && own->st_mtime == other.st_mtime &&
				!((own->st_mode ^ other.st_mode) & S_IXUSR))
		       ? SAME
		       : OTHER;
}

static int keep_if_changed(const struct tree_entry *entry, void *context, struct error *err)
{
	struct comparison *work = context;
	mode_t mode = entry->status.st_mode;

	if (entry->leaving)
		return 0;
	if (text_matches(entry->path, LEFT_OUT) ||
	    !(S_ISDIR(mode) || S_ISREG(mode) || S_ISLNK(mode)) ||
	    (S_ISREG(mode) && text_matches(entry->path, "var/log/*|run/*")))
		return TREE_SKIP;
	/* A folder of a service's own may be closed to all. */
	if (!S_ISLNK(mode) && (~mode & (S_ISDIR(mode) ? 0500 : 0400)))
		fchmodat(entry->dir, entry->name, 0700, 0);

	enum likeness likeness = likeness_in(work->upper, entry);

	if (likeness == ABSENT)
		likeness = likeness_in(work->before, entry);
	if (likeness == SAME)
		return 0;
	if (likeness == OTHER)
		list_add(&work->removed, format("%s", entry->path));

	AUTO_CLOSE int folder = inroot_make_folder(
		work->changes,
		S_ISDIR(mode) ? entry->path : path_folder(path_join("/", entry->path)));

	if (folder < 0)
		return fail_errno(err, "cannot keep /%s", entry->path);
	return S_ISDIR(mode) ? 0 : tree_copy_entry(entry, folder, entry->name, err);
}

static int note_if_removed(const struct tree_entry *entry, void *context, struct error *err)
{
	struct comparison *work = context;

	(void)err;
	if (entry->leaving)
		return 0;
	if (text_matches(entry->path, LEFT_OUT))
		return TREE_SKIP;
	if (inroot_mode(work->after, entry->path))
		return 0;
	list_add(&work->removed, format("%s", entry->path));
	return TREE_SKIP;
}

int changes_write(int after, const char *before, const char *upper, struct error *err)
{
	AUTO_CLOSE int below = open(before, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int above = upper ? open(upper, O_PATH | O_CLOEXEC) : -1;
	AUTO_CLOSE int changes =
		mkdir(CHANGES_TREE, 0755) < 0 ? -1 : open(CHANGES_TREE, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int removed =
		open(CHANGES_REMOVED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	struct comparison work = {after, below, above, .changes = changes};

	if (changes < 0 || removed < 0)
		return fail_errno(err, "cannot write in %s", path_absolute("."));
	if (tree_walk(after, ".", keep_if_changed, &work, err) < 0 ||
	    tree_walk(below, ".", note_if_removed, &work, err) < 0 ||
	    (upper && tree_walk(above, ".", note_if_removed, &work, err) < 0))
		return -1;
	return fd_write_block(removed, &work.removed) < 0
		       ? fail_errno(err, "cannot write " CHANGES_REMOVED)
		       : 0;
}
