/* Assembling a view, and publishing it in the store. */
#include "pull/shelf.h"
#include "pull/steps.h"
#include "twins/pair.h"
#include "view/processors.h"
#include "wrappers/protocol/tools.h"

static int make_view(struct store *store, const struct box *box, const char *name,
		     const struct list *tasks, const struct list *pairs, const char *view,
		     const char *cache, struct error *err)
{
	struct list layers = {0}, lines = {0};
	struct timespec begun;

	if (store_now(view, &begun, err) < 0)
		return -1;
	LIST_EACH (const struct task, task, *tasks)
		LIST_EACH (const struct task, part, task->parts)
			list_add(&lines, format("%s %s\n", part->id, task->layer->name));
	if (file_write(AT_FDCWD, path_join(view, VIEW_LAYERS), text_join(&lines, ""), 0644) < 0)
		return fail_errno(err, "cannot write in %s", view);
	if (layers_merge(box, tasks, path_join(view, VIEW_ROOT), &layers, err) < 0)
		return -1;
	LIST_EACH (const char, pair, *pairs)
		if (shelf_add(store, path_join(view, VIEW_ROOT TOOLS_PINNED), pair, err) < 0)
			return -1;
	if (twins_install(box, name, &layers, view, cache, err) < 0)
		return -1;
	return store_reset_times(view, &begun, err);
}

static int forget_twins(const struct box *box, struct error *err)
{
	notice("the assembled files of %s are damaged, and will be replaced", box->name);
	LIST_EACH (const char, name, store_names(STORE_TWINS))
		if (tree_remove(AT_FDCWD, path_join(store_path(STORE_TWINS), name), err) < 0)
			return -1;
	return 0;
}

/* Runs may still hold the old view, so it is only renamed, and left to gc. */
static int replace_view(const char *fresh, const char *view, struct error *err)
{
	char *aside = format("%s.XXXXXX", view);

	if (!mkdtemp(aside) || rename(view, aside) < 0)
		return fail_errno(err, "cannot replace %s", view);
	return store_publish(fresh, view, err);
}

static int restore_modes(const char *folder, const char *what, struct error *err)
{
	int count = path_exists(folder) ? seal_restore_modes(folder, err) : 0;

	if (count > 0)
		notice("the permissions of %d file%s in %s were changed, and are restored", count,
		       count == 1 ? "" : "s", what);
	return count;
}

static int check_modes(const struct box *box, const struct list *tasks, const char *view,
		       struct error *err)
{
	LIST_EACH (const struct task, task, *tasks)
		LIST_EACH (const struct task, part, task->parts)
			if (restore_modes(task_path(part, LAYER_TREE),
					  format("layer '%s'", task->layer->name), err) < 0)
				return -1;
	return restore_modes(view, box->name, err);
}

int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *view_name, const struct list *pairs, bool lacks_twins,
		  struct error *err)
{
	/* One guard for all views, since they share the cache of twins. */
	AUTO_CLOSE int guard = store_guard(store, STORE_VIEWS, NULL, err);
	const char *view = view_path(view_name), *cache = store_path(STORE_TWINS), *fresh;
	bool is_there = path_exists(view), lacked = path_exists(path_join(view, VIEW_LACKS_TWINS));

	if (guard < 0)
		return -1;
	if (is_there && (lacks_twins || !(store->check || lacked)))
		return 0;
	if (store->check && check_modes(box, tasks, view, err) < 0)
		return -1;
	if ((store->check && store_scratch(store, &cache, err) < 0) ||
	    store_scratch(store, &fresh, err) < 0 ||
	    make_view(store, box, view_name, tasks, pairs, fresh, cache, err) < 0)
		return -1;
	if (lacks_twins && file_write(AT_FDCWD, path_join(fresh, VIEW_LACKS_TWINS), "", 0644) < 0)
		return fail_errno(err, "cannot write in %s", fresh);
	/* Now, since those who run the box may not be able to write to the store. */
	processors_keep(fresh, processors_find(box->arch->name, ""));
	if (!is_there)
		return store_publish(fresh, view, err);
	if (equal(seal_digest(fresh), seal_digest(view)))
		return 0;
	if (!lacked && forget_twins(box, err) < 0)
		return -1;
	return replace_view(fresh, view, err);
}
