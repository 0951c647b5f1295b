/* Every source. box/keys.c has the same names, with the keys that each takes. */
#include "sources/source.h"

static const struct source *const sources[] = {
	&source_apt, &source_wheel, &source_redist, &source_apk,   &source_oci,
	&source_tar, &source_dir,   &source_build,  &source_conda, &source_text,
};

void tasks_make(struct store *store, const struct box *box, struct list *tasks)
{
	LIST_EACH (const struct layer, layer, box->layers) {
		struct task *task = MAKE(struct task, store, box, layer, .tasks = tasks);

		TABLE_EACH (source, sources)
			if (equal((*source)->name, layer->source))
				task->source = *source;
		list_add(tasks, task);
	}
}
