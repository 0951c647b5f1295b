#include <mntent.h>

#include "store/store.h"

/* A name from store_name_for, and not the draft of one. */
#define NAME_PATTERN "????????????????????????????????"

struct needs {
	struct list views, layers;
};

static int remove_from(const char *folder, const char *name, struct error *err)
{
	return tree_remove(AT_FDCWD, path_join(store_path(folder), name), err);
}

/* Removes all but the names that match `kept`. */
static int empty(const char *folder, const char *kept, struct error *err)
{
	LIST_EACH (const char, name, store_names(folder))
		if (!text_matches(name, kept) && remove_from(folder, name, err) < 0)
			return -1;
	return 0;
}

static int sweep_records(bool all, struct needs *needs, struct error *err)
{
	struct record record;

	LIST_EACH (const char, name, store_names(STORE_BOXES)) {
		if (!all && record_read(name, &record) && record_is_live(&record)) {
			list_add(&needs->views, record.view_name);
			list_append(&needs->layers, record.layers);
		} else if (remove_from(STORE_BOXES, name, err) < 0) {
			return -1;
		}
	}
	return 0;
}

/* NFS cannot remove a folder while a file of it is open, so the hold ends with the view's name. */
static int discard_view(const char *name, int hold, struct error *err)
{
	const char *aside = store_path(path_join(STORE_STAGING, name));
	int result = rename(view_path(name), aside);

	close(hold);
	if (result < 0)
		return fail_errno(err, "cannot remove %s", view_path(name));
	return tree_remove(AT_FDCWD, aside, err);
}

static int sweep_view(const char *name, struct needs *needs, struct error *err)
{
	if (!text_in(&needs->views, name)) {
		int hold = view_hold(name, LOCK_EX | LOCK_NB);

		if (hold >= 0)
			return discard_view(name, hold, err);
		if (errno == ENOTDIR || errno == ENOENT)
			return store_discard(view_path(name), err);
	}
	list_append(&needs->layers, view_layers(name, NULL));
	return 0;
}

static int sweep_layers(struct needs *needs, struct error *err)
{
	struct list views = store_names(STORE_VIEWS), layers = store_names(STORE_LAYERS);
	struct list snapshots = store_names(STORE_SNAPSHOTS);

	LIST_EACH (const char, name, views)
		if (sweep_view(name, needs, err) < 0)
			return -1;
	LIST_EACH (const char, id, layers)
		if (!text_in(&needs->layers, id) &&
		    store_discard(path_join(store_path(STORE_LAYERS), id), err) < 0)
			return -1;
	LIST_EACH (const char, name, snapshots) {
		const char *id = file_read_text(path_join(store_path(STORE_SNAPSHOTS), name), 256);

		if (!text_in(&needs->layers, id) && remove_from(STORE_SNAPSHOTS, name, err) < 0)
			return -1;
	}
	return 0;
}

static int drop_unshared(const struct tree_entry *entry, void *context, struct error *err)
{
	(void)context;
	if (entry->leaving)
		unlinkat(entry->dir, entry->name, AT_REMOVEDIR);
	if (S_ISDIR(entry->status.st_mode) || entry->status.st_nlink > 1)
		return 0;
	return tree_remove(entry->dir, entry->name, err);
}

/* Another build's pairs are made again from the boxes, which stay. */
static int sweep_pairs(bool all, struct error *err)
{
	LIST_EACH (const char, name, store_names(STORE_PAIRS)) {
		const char *folder = path_join(store_path(STORE_PAIRS), name);
		bool is_of_build = text_matches(name, NAME_PATTERN);

		if (!all && (!is_of_build || equal(folder, pairs_folder()))) {
			if (tree_remove(AT_FDCWD, path_join(folder, PAIRS_SURVEYS), err) < 0)
				return -1;
			continue;
		}

		int hold = is_of_build ? pairs_hold(folder, LOCK_EX | LOCK_NB) : -1;
		const char *aside = store_path(format(STORE_STAGING "/pairs-%s", name));

		if (is_of_build && hold < 0)
			continue;

		int result = rename(folder, aside);

		fd_close(&hold);
		if (result < 0)
			return fail_errno(err, "cannot remove %s", folder);
		if (tree_remove(AT_FDCWD, aside, err) < 0)
			return -1;
	}
	return 0;
}

static int sweep(bool all, struct error *err)
{
	struct needs needs = {0};

	LIST_EACH (const char, folder,
		   LIST_OF(STORE_DOWNLOADS, STORE_STAGING, STORE_GUARDS, STORE_LOGS))
		if (empty(folder, "", err) < 0)
			return -1;
	if (sweep_pairs(all, err) < 0 || sweep_records(all, &needs, err) < 0 ||
	    sweep_layers(&needs, err) < 0 || empty(STORE_LOCKS, all ? "" : "*.lock", err) < 0 ||
	    empty(STORE_RESOLVED, all ? "" : NAME_PATTERN, err) < 0)
		return -1;
	if (!path_exists(store_path(STORE_TWINS)))
		return 0;
	return tree_walk(AT_FDCWD, store_path(STORE_TWINS), drop_unshared, NULL, err);
}

/* Views are hard links to layers, so a file's blocks are divided among its names. */
static int add_blocks(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct stat *status = &entry->status;
	uint64_t names = S_ISDIR(status->st_mode) || !status->st_nlink ? 1 : status->st_nlink;

	(void)err;
	if (!entry->leaving)
		*(uint64_t *)context += (uint64_t)status->st_blocks * 512 / names;
	return 0;
}

const char *local_locks_option(const char *table, const char *path)
{
	static const char *const local[] = {"nolock", "local_lock=all", "local_lock=flock",
					    "localflock", "nobrl"};
	const struct mntent *holder = NULL;

	LIST_EACH (const struct mntent, mount, mounts_read(table))
		if (path_below(path, mount->mnt_dir) &&
		    (!holder || path_below(mount->mnt_dir, holder->mnt_dir)))
			holder = mount;
	TABLE_EACH (option, local)
		if (holder && text_matches(holder->mnt_type, "nfs*|lustre|cifs|smb3") &&
		    hasmntopt(holder, *option))
			return *option;
	return NULL;
}

static int check_locks(const char *store, struct error *err)
{
	const char *option = local_locks_option(MOUNT_TABLE, store);

	if (!option)
		return 0;
	return fail(
		err,
		"the store %s is mounted with '%s', so what other nodes are using cannot be seen\n"
		"mount it with locks that the server keeps, or add --alone once no other node uses the store",
		store_folder(), option);
}

int gc_run(const struct gc_request *request, struct gc_sizes *sizes, struct error *err)
{
	const char *store = store_path("");

	*sizes = (struct gc_sizes){0};
	if (!path_exists(store))
		return 0;
	if (!request->is_alone && check_locks(store, err) < 0)
		return -1;
	if (store_begin_alone(err) < 0 ||
	    tree_walk(AT_FDCWD, store, add_blocks, &sizes->before, err) < 0 ||
	    sweep(request->all, err) < 0)
		return -1;
	return tree_walk(AT_FDCWD, store, add_blocks, &sizes->after, err);
}
