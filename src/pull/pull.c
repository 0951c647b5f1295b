#include "pull/pull.h"

#include "base/path.h"
#include "base/text.h"
#include "pull/layer.h"
#include "pull/licence.h"
#include "pull/resolve.h"
#include "store/record.h"
#include "view/assemble.h"

/* Returns whether the view is there, and need not be looked into. */
static int find_view(const struct store *store, const struct box *box, const char **key,
		     struct error *err)
{
	struct error read_only;

	if (box_key(box, key, err) < 0)
		return -1;
	if (!*key || store->check || !path_exists(view_path(*key)))
		return 0;
	record_write(box, *key, &read_only);
	return 1;
}

static int fill_store(struct store *store, const struct box *box, const struct list *tasks,
		      const char *key, struct error *err)
{
	/* The key is a hash of the lock, and must not name a view of other files. */
	if (!key || !resolve_is_locked(box, tasks))
		return fail(err, "%s was changed during the pull\ntry again", box->lock);
	if (store_begin(store, err) < 0)
		return -1;
	LIST_EACH (struct task, task, tasks) {
		if (layer_pull(task, err) < 0)
			return -1;
		licence_name_once(task);
	}
	if (view_assemble(store, box, tasks, key, err) < 0)
		return -1;
	return record_write(box, key, err);
}

int pull_box(struct store *store, const struct box *box, const char **key, struct error *err)
{
	struct list tasks = {0};
	int found = find_view(store, box, key, err);

	if (found)
		return found < 0 ? -1 : 0;
	tasks_make(store, box, &tasks);
	if (resolve_box(store, box, &tasks, false, err) < 0)
		return -1;
	found = find_view(store, box, key, err);
	if (found)
		return found < 0 ? -1 : 0;
	return fill_store(store, box, &tasks, *key, err);
}

int lock_box(struct store *store, const struct box *box, struct error *err)
{
	struct list tasks = {0};

	tasks_make(store, box, &tasks);
	return resolve_box(store, box, &tasks, true, err);
}
