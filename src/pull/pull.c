#include "pull/pull.h"

#include "box/with.h"
#include "pull/steps.h"
#include "sources/oci/oci.h"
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
	if (!*view_name || store->check || !path_exists(view_path(*view_name)) ||
	    path_exists(path_join(view_path(*view_name), VIEW_LACKS_TWINS)))
		return 0;
	write_records(box, *view_name, IGNORED); /* the store may be read-only */
	return 1;
}

static bool has_task(const struct list *tasks, const char *name)
{
	LIST_EACH (const struct task, task, *tasks)
		if (equal(task->layer->name, name))
			return true;
	return false;
}

static struct list in_order_of(const struct list *tasks, const struct list *some)
{
	struct list ordered = {0};

	LIST_EACH (const struct task, task, *tasks)
		if (has_task(some, task->layer->name))
			list_add(&ordered, task);
	return ordered;
}

/* Whether the store now has this layer of the catalogue's twins. A box can do without. */
static bool pull_twins(struct task *task, const struct list *pulled, bool *has_failed)
{
	const char *runtime = layer_text(task->layer, "runtime");
	struct error fault = {0};

	*has_failed |= task->is_unresolved;
	if (!task->pin.files.count || (runtime && !has_task(pulled, runtime)))
		return false;
	if (layer_pull(task, &fault) == 0)
		return true;
	twins_report_lack(task, &fault);
	*has_failed = true;
	return false;
}

static int pull_layers(const struct list *tasks, struct list *pulled, bool *lacks_twins,
		       struct error *err)
{
	LIST_EACH (struct task, task, *tasks) {
		if (task->layer->is_derived && !pull_twins(task, pulled, lacks_twins))
			continue;
		if (!task->layer->is_derived && layer_pull(task, err) < 0)
			return -1;
		licence_name_once(task);
		list_add(pulled, task);
	}
	return 0;
}

/* While `child` makes a layer, if there is one. */
static int pull_beside(pid_t child, const struct list *tasks, struct list *pulled,
		       bool *lacks_twins, struct error *err)
{
	int result = pull_layers(tasks, pulled, lacks_twins, err);

	if (child > 0 && (result == 0 || kill(child, SIGKILL) == 0))
		process_wait(child);
	return result;
}

/* The packages' scripts take longest, and next the system that they belong to. So the system is
 * unpacked beside all else that they need, and they run beside the rest. */
static int pull_all(const struct list *tasks, struct list *ordered, bool *is_lacking,
		    struct error *err)
{
	struct list system = {0}, needed = {0}, rest = {0}, pulled = {0};

	LIST_EACH (const struct task, task, *tasks)
		list_add(!install_needs(tasks, task)		     ? &rest
			 : !system.count && !task->layer->is_private ? &system
								     : &needed,
			 task);

	pid_t unpacker = system.count ? layer_begin(system.items[0]) : -1;

	if (pull_beside(unpacker, &needed, &pulled, is_lacking, err) < 0 ||
	    pull_layers(&system, &pulled, is_lacking, err) < 0)
		return -1;
	pulled = in_order_of(tasks, &pulled);
	if (pull_beside(install_begin(&pulled), &rest, &pulled, is_lacking, err) < 0)
		return -1;
	*ordered = in_order_of(tasks, &pulled);
	return 0;
}

static int fill_store(struct store *store, const struct box *box, const struct list *tasks,
		      const char *view_name, struct error *err)
{
	struct box whole = *box;
	struct list pulled = {0}, pairs = {0};
	bool lacks_twins = false;

	/* The name is a hash of the lock, and must not name a view of other files. */
	if (!view_name || !resolve_is_locked(box, tasks))
		return fail(err, "%s was changed during the pull\ntry again", box->lock);
	if (store_begin(store, err) < 0 || pull_all(tasks, &pulled, &lacks_twins, err) < 0)
		return -1;
	whole.layers = (struct list){0};
	LIST_EACH (const struct task, task, pulled)
		list_add(&whole.layers, task->layer);
	lacks_twins |= !install_all(&pulled);
	lacks_twins |= !pinned_pull(store, box, &pairs);
	if (view_assemble(store, &whole, &pulled, view_name, &pairs, lacks_twins, err) < 0)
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

int image_platforms(struct store *store, const struct box *box, struct list *platforms,
		    struct error *err)
{
	struct list tasks = {0};

	tasks_make(store, box, &tasks);
	if (store_begin(store, err) < 0 || client_bring(tasks.items[0], err) < 0)
		return -1;
	return oci_platforms(tasks.items[0], platforms, err);
}
