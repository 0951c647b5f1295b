#include "pull/shelf.h"

#include "wrappers/protocol/pairs.h"

static const char *root_of(const char *view_name)
{
	return path_join(view_path(view_name), VIEW_ROOT);
}

static int link_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	if (equal(entry->path, "layers/qemu") ||
	    !text_matches(entry->path,
			  "table|answers|answers/*|layers|layers/*|gpu|gpu/glue*|gpu/refused*"))
		return TREE_SKIP;
	return tree_link_entry(entry, *(int *)to, entry->path, err);
}

/* `table` is NULL for the view's own. */
static int copy_tools(struct store *store, const char *view_name, const void *table, size_t size,
		      const char *place, struct error *err)
{
	const char *fresh;

	if (store_scratch(store, &fresh, err) < 0)
		return -1;

	const char *tools = path_join(fresh, TOOLS_FOLDER);
	AUTO_CLOSE int to = mkdir(tools, 0755) < 0 ? -1 : open(tools, O_PATH | O_CLOEXEC);

	if (to < 0)
		return fail_errno(err, "cannot make %s", tools);
	if (tree_walk(AT_FDCWD, path_join(root_of(view_name), TOOLS_FOLDER), link_entry, &to, err) <
	    0)
		return -1;
	if (table && file_replace(path_join(fresh, TOOLS_TABLE), table, size, 0444) < 0)
		return fail_errno(err, "cannot write in %s", tools);
	return store_publish(fresh, place, err);
}

static int add(struct store *store, const char *shelf, const char *view_name,
	       const struct table *changed, size_t size, struct error *err)
{
	const char *name = changed ? (const char *)changed + changed->view : view_name;
	const char *place = path_join(shelf, name);
	AUTO_CLOSE int guard = store_guard(store, STORE_PAIRS, NULL, err);

	if (guard >= 0 && folder_make(shelf) < 0)
		return fail_errno(err, "cannot make %s", shelf);
	if (guard < 0 ||
	    (!path_exists(place) && copy_tools(store, view_name, changed, size, place, err) < 0))
		return -1;

	const struct table *table = table_map(place);

	for (uint32_t i = 0; table && i < table->count; i++) {
		const struct table_entry *entry = &table->entries[i];
		const char *folder = format("%s/" PAIRS_FILES "/%s", shelf,
					    pairs_file_name(entry->size, entry->head_hash));

		if (entry->note && (folder_make(folder) < 0 ||
				    file_write(AT_FDCWD, path_join(folder, name), "", 0644) < 0))
			return fail_errno(err, "cannot write in %s", folder);
	}
	return 0;
}

int shelf_add(struct store *store, const char *shelf, const char *view_name, struct error *err)
{
	return add(store, shelf, view_name, NULL, 0, err);
}

int shelf_add_changed(struct store *store, const char *view_name, const struct table *table,
		      size_t size, struct error *err)
{
	return store_begin(store, err) < 0
		       ? -1
		       : add(store, pairs_folder(), view_name, table, size, err);
}

bool shelf_lacks_compiler(const char *view_name, const char *version)
{
	const struct table *table = table_map(root_of(view_name));

	for (uint32_t i = 0; table && i < table->count; i++)
		if (table->entries[i].is_open && table->entries[i].note &&
		    equal((const char *)table + table->entries[i].version, version))
			return true;
	return false;
}

int shelf_answer(const char *claim_name, const char *why, int seconds, struct error *err)
{
	const char *path = format("%s/" PAIRS_CLAIMS "/%s", pairs_folder(), claim_name);

	return pairs_mark(path, why, seconds) < 0 ? fail_errno(err, "cannot write %s", path) : 0;
}
