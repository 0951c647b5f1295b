#include "pull/steps.h"

static const char *find_text(const struct task *task)
{
	struct list places = LIST_OF("licenses", "LICENSE", "LICENSE.txt", "EULA.txt", "COPYING");

	LIST_EACH (const char, package, layer_words(task->layer, "packages"))
		list_add(&places, format("usr/share/doc/%s/copyright", text_before(package, "=")));
	/* Debian's toolkit, whose layout moves this folder to licenses only in the view. */
	if (equal(layer_text(task->layer, "layout"), "cuda"))
		list_add(&places, "share/doc");
	LIST_ADD(&places, "usr/share/licenses", "usr/share/doc");
	LIST_EACH (const char, place, places)
		LIST_EACH (const struct task, part, task->parts)
			if (path_exists(path_join(task_path(part, LAYER_TREE), place)))
				return path_join(task_path(part, LAYER_TREE), place);
	return NULL;
}

void licence_name_once(const struct task *task)
{
	const char *licence = layer_text(task->layer, "licence");

	if (!licence || !task->parts.count)
		return;

	AUTO_CLOSE int first = open(task_path(task->parts.items[0], NOTE_PREFIX "licence-named"),
				    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	const char *text = find_text(task);

	if (first >= 0)
		notice("layer '%s' comes under %s\n%s", task->layer->name, licence,
		       text ? format("its text is in %s", text) : "its publisher has the text");
}
