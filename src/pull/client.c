#include "pull/client.h"

#include "base/path.h"
#include "pull/pull.h"

int client_bring(struct task *task, struct error *err)
{
	const char *name = task->source->client_box ? task->source->client_box(task) : NULL, *view;
	const struct box_choice choice = {.name = name};
	struct box *box = NEW(struct box);

	if (!name)
		return 0;
	if (box_load(&choice, box, err) < 0 || pull_box(task->store, box, &view, err) < 0)
		return advise(err, "the box %s is needed to resolve layer '%s' on this machine",
			      name, task->layer->name);
	task->client_root = path_join(view_path(view), VIEW_ROOT);
	return 0;
}
