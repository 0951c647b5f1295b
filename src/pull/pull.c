#include "pull/pull.h"

#include "box/with.h"
#include "pull/steps.h"
#include "view/open.h"

/* The layers of --with get a record of their own, as if their lock were a box file. So gc keeps
 * them for as long as that lock is there. */
static int write_records(const struct box *box, const char *view_name, struct error *err)
{
	struct box added = {.name = with_lock(box)};

	LIST_EACH (const struct layer, layer, box->layers) {
		struct layer *copy = COPY(layer);

		copy->is_from_command_line = !layer->is_from_with_option;
		list_add(&added.layers, copy);
	}
	if (added.name && record_write(&added, view_name, err) < 0)
		return -1;
	return record_write(box, view_name, err);
}

/* Returns whether the view is there, and need not be looked into. */
static int find_view(const struct store *store, const struct box *box, const char **view_name,
		     struct error *err)
{
	if (view_name_of(box, view_name, err) < 0)
		return -1;
	if (!*view_name || store->check || !path_exists(view_path(*view_name)))
		return 0;
	write_records(box, *view_name, IGNORED); /* the store may be read-only */
	return 1;
}

static int fill_store(struct store *store, const struct box *box, const struct list *tasks,
		      const char *view_name, struct error *err)
{
	/* The name is a hash of the lock, and must not name a view of other files. */
	if (!view_name || !resolve_is_locked(box, tasks))
		return fail(err, "%s was changed during the pull\ntry again", box->lock);
	if (store_begin(store, err) < 0)
		return -1;
	LIST_EACH (struct task, task, *tasks) {
		if (layer_pull(task, err) < 0)
			return -1;
		licence_name_once(task);
	}
	if (view_assemble(store, box, tasks, view_name, err) < 0)
		return -1;
	return write_records(box, view_name, err);
}

int pull_box(struct store *store, const struct box *box, const char **view_name, struct error *err)
{
	struct list tasks = {0};
	int found = find_view(store, box, view_name, err);

	if (found)
		return found < 0 ? -1 : 0;
	tasks_make(store, box, &tasks);
	if (resolve_box(store, box, &tasks, false, err) < 0)
		return -1;
	found = find_view(store, box, view_name, err);
	if (found)
		return found < 0 ? -1 : 0;
	return fill_store(store, box, &tasks, *view_name, err);
}

int lock_box(struct store *store, const struct box *box, struct error *err)
{
	struct list tasks = {0}, with_locks = with_all_locks(box);

	tasks_make(store, box, &tasks);
	if (resolve_box(store, box, &tasks, true, err) < 0)
		return -1;
	LIST_EACH (const char, file, with_locks)
		if (store_begin(store, err) < 0 || store_discard(file, err) < 0)
			return -1;
	return 0;
}
