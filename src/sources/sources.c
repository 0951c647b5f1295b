/* Every source. box/keys.c has the same names, with the keys that each takes. */
#include "sources/source.h"

static const struct source *const sources[] = {
	&source_apt, &source_wheel, &source_redist, &source_apk,  &source_oci, &source_tar,
	&source_dir, &source_build, &source_conda,  &source_text, &source_rpm,
};

struct task *task_make(struct store *store, const struct box *box, const struct layer *layer,
		       struct list *tasks)
{
	struct task *task = MAKE(struct task, store, box, layer, .tasks = tasks);

	TABLE_EACH (source, sources)
		if (equal((*source)->name, layer->source))
			task->source = *source;
	list_add(tasks, task);
	return task;
}

void tasks_make(struct store *store, const struct box *box, struct list *tasks)
{
	struct box *own = COPY(box);

	own->layers = (struct list){0};
	list_append(&own->layers, box->layers);
	LIST_EACH (const struct layer, layer, box->layers)
		task_make(store, own, layer, tasks);
}
