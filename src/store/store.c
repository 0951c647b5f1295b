#include "store/store.h"

#include "base/digest.h"

enum { NAME_DIGITS = 32 };

#define IN_USE "in-use" /* a file whose flock says that the folder around it is */

static const char *const folders[] = {
	STORE_BOXES,	STORE_DOWNLOADS, STORE_GUARDS,	STORE_LAYERS, STORE_LOCKS, STORE_LOGS,
	STORE_RESOLVED, STORE_SNAPSHOTS, STORE_STAGING, STORE_TWINS,  STORE_VIEWS,
};

static int unwritable(struct error *err)
{
	return fail_errno(err,
			  "cannot write to the store %s\nhave its owner run this command, "
			  "or set CROSSBOX_STORE to a folder of your own",
			  store_folder());
}

/* NFS grants an exclusive flock only on a file that is open for writing. */
static int lock_file(const char *path, int how, const char *what)
{
	AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);

	if (fd < 0 || flock(fd, how | LOCK_NB) == 0)
		return fd_take(&fd);
	if (errno != EWOULDBLOCK || (how & LOCK_NB))
		return -1;
	if (what)
		notice("waiting for another crossbox that is busy with %s", what);
	return flock(fd, how) < 0 ? -1 : fd_take(&fd);
}

static void sweep_staging(void)
{
	LIST_EACH (const char, name, store_names(STORE_STAGING)) {
		const char *folder = path_join(store_path(STORE_STAGING), name);
		int fd = lock_file(path_join(folder, IN_USE), LOCK_EX | LOCK_NB, NULL);

		if (fd < 0 && errno == EWOULDBLOCK)
			continue;
		fd_close(&fd);
		tree_remove(AT_FDCWD, folder, IGNORED);
	}
}

static int make_staging(struct store *store)
{
	/* Until its own flock is taken, another process would remove our folder as abandoned. */
	AUTO_CLOSE int guard = lock_file(store_path(STORE_STAGING "." IN_USE), LOCK_EX, NULL);
	char *staging = format("%s/XXXXXX", store_path(STORE_STAGING));

	if (guard < 0)
		return -1;
	sweep_staging();
	if (!mkdtemp(staging) || lock_file(path_join(staging, IN_USE), LOCK_EX, NULL) < 0)
		return -1;
	store->staging = staging;
	return 0;
}

int store_begin(struct store *store, struct error *err)
{
	if (store->staging)
		return 0;
	/* Other users may share the store, and a layer is the same whoever pulled it. */
	umask(022);
	TABLE_EACH (folder, folders)
		if (folder_make(store_path(*folder)) < 0)
			return unwritable(err);
	if (lock_file(store_path(IN_USE), LOCK_SH, "the store") < 0 || make_staging(store) < 0)
		return unwritable(err);
	return 0;
}

int store_begin_alone(struct error *err)
{
	return lock_file(store_path(IN_USE), LOCK_EX, "the store") < 0 ? unwritable(err) : 0;
}

void store_end(struct store *store)
{
	if (store->staging)
		tree_remove(AT_FDCWD, store->staging, IGNORED);
}

int store_scratch(struct store *store, const char **folder, struct error *err)
{
	if (store_begin(store, err) < 0)
		return -1;
	*folder = format("%s/%u", store->staging, store->scratches++);
	return mkdir(*folder, 0755) < 0 ? unwritable(err) : 0;
}

int store_guard(struct store *store, const char *name, const char *what, struct error *err)
{
	if (store_begin(store, err) < 0)
		return -1;

	int fd = lock_file(path_join(store_path(STORE_GUARDS), name), LOCK_EX, what);

	return fd < 0 ? unwritable(err) : fd;
}

static int reset_time(const struct tree_entry *entry, void *since, struct error *err)
{
	const struct timespec *start = since, *time = &entry->status.st_mtim;
	const struct timespec epoch[] = {{.tv_sec = STORE_EPOCH}, {.tv_sec = STORE_EPOCH}};

	if (!S_ISREG(entry->status.st_mode) || time->tv_sec < start->tv_sec ||
	    (time->tv_sec == start->tv_sec && time->tv_nsec < start->tv_nsec) ||
	    utimensat(entry->dir, entry->name, epoch, AT_SYMLINK_NOFOLLOW) == 0)
		return 0;
	return fail_errno(err, "cannot set the time of %s", entry->path);
}

int store_reset_times(const char *folder, const struct timespec *since, struct error *err)
{
	return tree_walk(AT_FDCWD, folder, reset_time, (void *)since, err);
}

int store_now(const char *folder, struct timespec *now, struct error *err)
{
	struct stat status;

	if (stat(folder, &status) < 0)
		return fail_errno(err, "cannot read %s", folder);
	*now = status.st_mtim;
	return 0;
}

int store_publish(const char *folder, const char *place, struct error *err)
{
	AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || syncfs(fd) < 0 || rename(folder, place) < 0)
		return fail_errno(err, "cannot finish %s", place);
	return 0;
}

int store_discard(const char *path, struct error *err)
{
	const char *aside = format("%s.gone", path);

	if (tree_remove(AT_FDCWD, aside, err) < 0)
		return -1;
	if (rename(path, aside) < 0)
		return errno == ENOENT ? 0 : fail_errno(err, "cannot remove %s", path);
	return tree_remove(AT_FDCWD, aside, err);
}

struct list store_names(const char *folder)
{
	struct list all = tree_names(AT_FDCWD, store_path(folder)), names = {0};

	LIST_EACH (const char, name, all)
		if (*name != '.')
			list_add(&names, name);
	return names;
}

const char *store_name_for(const struct list *strings)
{
	struct digest digest = digest_start();

	for (size_t i = 0; i < strings->count; i++)
		digest_add_text(&digest, strings->items[i]);
	return text_copy(digest_finish(&digest), NAME_DIGITS);
}
