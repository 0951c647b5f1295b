/* What an apt layer takes from the layers below it: settings, and packages that it need not hold.
 */
#include "sources/apt/apt.h"

static const struct layer *lowest_system(const struct task *task)
{
	const struct layer *own = task->layer, *of_target = NULL;

	LIST_EACH (const struct layer, layer, task->box->layers) {
		if (layer == own)
			break;
		if (!equal(layer->source, "apt") || layer->is_private)
			continue;
		if (layer->arch == own->arch && equal(layer->mount, own->mount))
			return layer;
		if (!of_target && layer->arch == task->box->arch)
			of_target = layer;
	}
	return of_target;
}

const struct setting *debian_setting(const struct task *task, const char *key)
{
	static const struct setting defaults[] = {{.key = "suite", .value = "bookworm"},
						  {.key = "components", .value = "main"}};
	const struct setting *setting = setting_find(&task->layer->settings, key);
	const struct layer *system = lowest_system(task);
	/* A keyring and components belong to their archive. */
	bool is_inherited = equal(key, "suite") || !layer_text(task->layer, "mirror");

	if (!setting && system && is_inherited)
		setting = setting_find(&system->settings, key);
	TABLE_EACH (row, defaults)
		if (!setting && equal(row->key, key))
			setting = row;
	return setting;
}

const char *debian_archive_digest(const struct task *task)
{
	struct list values = {0};

	LIST_EACH (const char, key, LIST_OF("suite", "components", "mirror", "keyring")) {
		const struct setting *setting = debian_setting(task, key);

		list_add(&values, setting ? setting->value : NULL);
	}
	return store_name_for(&values);
}

/* The layers whose packages this one need not hold again. */
static struct list lower_tasks(const struct task *task)
{
	struct list lower = {0};

	LIST_EACH (const struct task, other, *task->tasks) {
		if (other->layer == task->layer)
			break;
		if (task_shares_root(task, other) && other->layer->arch == task->layer->arch &&
		    layer_is_whole(other->layer) &&
		    equal(debian_setting(other, "suite")->value,
			  debian_setting(task, "suite")->value))
			list_add(&lower, other);
	}
	return lower;
}

const char *apt_basis(const struct task *task)
{
	struct list facts = LIST_OF(debian_archive_digest(task));

	LIST_EACH (const struct task, other, lower_tasks(task)) {
		/* Its archive is asked too, and could offer this layer other files. */
		LIST_ADD(&facts, other->pin.digest, debian_archive_digest(other));
		LIST_EACH (const struct pinned_file, file, other->pin.files)
			list_add(&facts, file->package);
	}
	return store_name_for(&facts);
}

static bool is_lacking(const struct task *task, const struct pinned_file *file)
{
	struct list lower = lower_tasks(task), named = layer_words(task->layer, "packages");
	bool version_counts = text_in(&named, format("%s=%s", file->package, file->version));

	LIST_EACH (const struct task, other, lower)
		LIST_EACH (const struct pinned_file, held, other->pin.files)
			if (equal(held->package, file->package) &&
			    (!version_counts || equal(held->version, file->version)))
				return false;
	return true;
}

struct apt_query apt_query_of(const struct task *task)
{
	bool depends = layer_flag(task->layer, "depends", true);
	struct apt_query query = {"deb", LIST_OF(depends ? "install" : "download"),
				  .wants = is_lacking};

	if (depends)
		query.lower = lower_tasks(task);
	/* Named again, so that they settle each choice between packages as they did below. */
	LIST_EACH (const struct task, lower, query.lower)
		LIST_EACH (const char, name, layer_words(lower->layer, "packages"))
			if (layer_flag(lower->layer, "depends", true))
				list_add(&query.command, text_before(name, "="));
	list_append(&query.command, layer_words(task->layer, "packages"));
	return query;
}
