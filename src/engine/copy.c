/* `docker cp`. Paths in a container are opened through its root's descriptor, and those in the
 * destination through that folder's, so no link that a build has made leads anywhere else. */
#include "engine/internal.h"

struct side {
	int root;
	const char *written; /* as the caller gave it */
	const char *path;    /* absolute, in `root` */
	bool is_in_container;
	struct list volumes;
};

static int open_side(const struct call *call, const char *written, struct side *side,
		     struct error *err)
{
	const char *colon = strchr("/.", *written) ? NULL : strchr(written, ':');
	struct container container;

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
	if (container_find(&call->engine, text_before(written, ":"), &container, err) < 0)
		return -1;
	side->root = container_root(&container, err);
	return side->root < 0 ? -1 : 0;
}

struct destination {
	int top;
	struct stat top_status;
	struct list volumes; /* of struct stat: the files that containers have mounted */
};

static bool are_same(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static struct list file_volumes(const struct engine *engine)
{
	struct list volumes = {0};
	json_t *mount;
	size_t i;

	LIST_EACH (const struct container, container, containers_all(engine)) {
		json_array_foreach (json_object_get(container->record, "Mounts"), i, mount) {
			struct stat *status = NEW(struct stat);

			if (stat(json_text(mount, "Source"), status) == 0 &&
			    S_ISREG(status->st_mode))
				list_add(&volumes, status);
		}
	}
	return volumes;
}

static bool is_volume(const struct destination *to, const struct stat *file)
{
	LIST_EACH (const struct stat, volume, to->volumes)
		if (are_same(volume, file))
			return true;
	return false;
}

static int copy_with_status(int from, int to, const struct stat *status)
{
	const struct timespec times[] = {status->st_atim, status->st_mtim};

	return fd_copy(from, to) < 0 || ftruncate(to, lseek(to, 0, SEEK_CUR)) < 0 ||
			       fchmod(to, status->st_mode & 01777) < 0
		       ? -1
		       : futimens(to, times);
}

/* A mounted file has to stay the same file. So its room is taken first, and a process of another
 * session writes it, which goes on if we are killed. */
static int overwrite(int source, const struct stat *status, int folder, const char *name)
{
	AUTO_CLOSE int file = openat(folder, name, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);

	if (file < 0 ||
	    (status->st_size && fallocate(file, FALLOC_FL_KEEP_SIZE, 0, status->st_size) < 0 &&
	     errno != EOPNOTSUPP))
		return -1;

	pid_t writer = fork();

	if (writer == 0)
		_exit(setsid() < 0 || copy_with_status(source, file, status) < 0 ? errno : 0);
	return writer < 0 || (errno = process_wait(writer)) ? -1 : 0;
}

/* Where the file system allows it, the copy has no name until it is whole. */
static int write_aside(int source, const struct stat *status, int folder, const char *aside)
{
	AUTO_CLOSE int nameless = openat(folder, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
	AUTO_CLOSE int named =
		nameless < 0 ? openat(folder, aside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
			     : -1;

	if (copy_with_status(source, nameless < 0 ? named : nameless, status) < 0)
		return -1;
	return nameless < 0 ? 0
			    : linkat(AT_FDCWD, fd_path(nameless), folder, aside, AT_SYMLINK_FOLLOW);
}

/* The old file stays until the new one is whole. */
static int replace(const struct tree_entry *entry, int folder, const char *name, bool is_mounted,
		   struct error *err)
{
	const char *aside = format(".crossbox-copy-%d", getpid());
	bool is_file = S_ISREG(entry->status.st_mode);
	AUTO_CLOSE int source =
		is_file ? openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;

	if (S_ISSOCK(entry->status.st_mode) || S_ISCHR(entry->status.st_mode) ||
	    S_ISBLK(entry->status.st_mode))
		return 0;
	if (is_mounted && !is_file)
		return fail(
			err,
			"cannot copy %s: %s is a volume, and has to stay a file\nname another place",
			entry->path, name);
	if (is_file && source < 0)
		return fail_errno(err, "cannot read %s", entry->path);
	if (is_mounted)
		return overwrite(source, &entry->status, folder, name) < 0
			       ? fail_errno(err, "cannot copy %s", entry->path)
			       : 0;
	if ((is_file ? write_aside(source, &entry->status, folder, aside)
		     : tree_copy_entry(entry, folder, aside, err)) == 0 &&
	    renameat(folder, aside, folder, name) == 0)
		return 0;
	error_set(err, errno, "cannot copy %s", entry->path);
	unlinkat(folder, aside, 0);
	return -1;
}

/* A file replaces a file or link, and a folder merges into a folder. */
static int put(const struct tree_entry *entry, const struct destination *to, const char *path,
	       struct error *err)
{
	AUTO_CLOSE int folder = inroot_open(to->top, path_folder(path), O_PATH | O_DIRECTORY);
	const char *name = path_base(path);
	bool is_folder = S_ISDIR(entry->status.st_mode);
	struct stat old;

	if (folder < 0)
		return fail_errno(err, "cannot copy into %s", path_folder(path));

	bool is_there = fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0;

	/* A volume may show the source at the destination already, or the destination in the
	 * source. */
	if ((is_there && are_same(&old, &entry->status)) ||
	    are_same(&to->top_status, &entry->status))
		return is_folder ? TREE_SKIP : 0;
	if (is_there && is_folder != S_ISDIR(old.st_mode))
		return fail(
			err,
			"cannot copy %s: only one of it and the %s that is there is a folder\nremove that one",
			entry->path, name);
	if (!is_folder)
		return replace(entry, folder, name, is_there && is_volume(to, &old), err);
	return is_there && !entry->leaving ? 0 : tree_copy_entry(entry, folder, name, err);
}

static int put_below(const struct tree_entry *entry, void *to, struct error *err)
{
	return put(entry, to, path_join("/", entry->path), err);
}

static int copy_folder(int from, const struct side *to, const char *path, struct error *err)
{
	AUTO_CLOSE int parent = inroot_open(to->root, path_folder(path), O_PATH | O_DIRECTORY);
	struct stat status;

	if (fstat(from, &status) == 0)
		mkdirat(parent, path_base(path), (status.st_mode & 0777) | S_IRWXU);

	AUTO_CLOSE int top = inroot_open(to->root, path, O_PATH | O_DIRECTORY);

	if (top < 0)
		return fail_errno(err,
				  "cannot copy a folder to %s\n"
				  "name a folder, or a new name in one that exists",
				  to->written);

	struct destination destination = {top, .volumes = to->volumes};

	fstat(top, &destination.top_status);
	return tree_walk(from, ".", put_below, &destination, err);
}

static int copy(const struct side *from, const struct side *to, struct error *err)
{
	bool only_contents = has_suffix(from->written, "/.") || equal(from->written, ".");
	const char *source = path_clean(from->path), *name = path_base(source);
	AUTO_CLOSE int parent = inroot_open(from->root, path_folder(source), O_PATH | O_DIRECTORY);
	AUTO_CLOSE int existing = inroot_open(to->root, to->path, O_PATH | O_DIRECTORY);
	const char *path =
		path_clean(existing >= 0 && !only_contents ? path_join(to->path, name) : to->path);
	struct tree_entry entry = {parent, *name ? name : ".", .path = source};

	if (fstatat(parent, entry.name, &entry.status, AT_SYMLINK_NOFOLLOW) < 0) {
		error_set(err, ENOENT, "cannot copy %s", from->written);
		return advise(err, "a path in a container begins at its root");
	}
	if (S_ISDIR(entry.status.st_mode) || only_contents || has_suffix(from->written, "/")) {
		AUTO_CLOSE int folder = inroot_open(from->root, source, O_PATH | O_DIRECTORY);

		return folder < 0 ? fail_errno(err, "cannot copy %s", from->written)
				  : copy_folder(folder, to, path, err);
	}
	if (existing < 0 && has_suffix(to->written, "/"))
		return fail(err, "cannot copy to %s: there is no such folder\nmake it first",
			    to->written);
	entry.target = link_read(parent, name);
	return put(&entry, &(struct destination){to->root, .volumes = to->volumes}, path, err);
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
	to.volumes = file_volumes(&call->engine);
	return copy(&from, &to, err);
}
