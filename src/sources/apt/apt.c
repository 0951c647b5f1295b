/* Debian packages, chosen by apt-get. */
#include "sources/apt/apt.h"
#include "base/text.h"

bool apt_shares_root(const struct task *task, const struct task *other)
{
	return other->source == &source_apt && !task->layer->is_private &&
	       !other->layer->is_private && equal(task->layer->mount, other->layer->mount);
}

/* The layers whose packages this one need not hold again. */
static struct list lower_tasks(const struct task *task)
{
	struct list lower = {0};

	LIST_EACH (const struct task, other, task->tasks) {
		if (other->layer == task->layer)
			break;
		if (apt_shares_root(task, other) && other->layer->arch == task->layer->arch &&
		    holds_whole_packages(other->layer) &&
		    equal(debian_setting(other, "suite")->value,
			  debian_setting(task, "suite")->value))
			list_add(&lower, other);
	}
	return lower;
}

static const char *basis(const struct task *task)
{
	struct list lower = lower_tasks(task), facts = {0};

	list_add(&facts, debian_archive_digest(task));
	LIST_EACH (const struct task, other, &lower) {
		/* Its archive is asked too, and could offer this layer other files. */
		LIST_ADD(&facts, other->pin.digest, debian_archive_digest(other));
		LIST_EACH (const struct pinned_file, file, &other->pin.files)
			list_add(&facts, file->package);
	}
	return store_name_for(&facts);
}

static bool is_lacking(const struct task *task, const struct pinned_file *file)
{
	struct list lower = lower_tasks(task), named = layer_words(task->layer, "packages");
	bool version_counts = text_in(&named, format("%s=%s", file->package, file->version));

	LIST_EACH (const struct task, other, &lower)
		LIST_EACH (const struct pinned_file, held, &other->pin.files)
			if (equal(held->package, file->package) &&
			    (!version_counts || equal(held->version, file->version)))
				return false;
	return true;
}

struct apt_query apt_query_of(const struct task *task)
{
	struct apt_query query = {.type = "deb", .wants = is_lacking};
	struct list packages = layer_words(task->layer, "packages");
	bool depends = layer_flag(task->layer, "depends", true);

	list_add(&query.command, depends ? "install" : "download");
	if (depends)
		query.lower = lower_tasks(task);
	/* Named again, so that they settle each choice between packages as they did below. */
	LIST_EACH (const struct task, lower, &query.lower) {
		struct list names = layer_words(lower->layer, "packages");

		LIST_EACH (const char, name, &names)
			if (layer_flag(lower->layer, "depends", true))
				list_add(&query.command, text_copy(name, strcspn(name, "=")));
	}
	list_append(&query.command, &packages);
	return query;
}

static int resolve(struct task *task, struct error *err)
{
	struct apt_query query = apt_query_of(task);

	return aptget_pin(task, &query, err);
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	struct list words = layer_words(task->layer, "omit");
	const char *omitted = text_join(&words, "|");

	LIST_EACH (const struct pinned_file, file, &task->pin.files) {
		bool is_omitted = file->package && text_matches(file->package, omitted);

		if (deb_unpack(unpacker, file, !is_omitted, err) < 0)
			return -1;
	}
	return deb_link_merged_folders(unpacker, err);
}

/* The lowest layer at each mount point does it for all of them. */
static int configure(const struct task *task, int root, struct error *err)
{
	const struct editor tree = {
		.root = root,
		.place = task->layer->mount,
		.what = format("the configuration of layer '%s'", task->layer->name),
	};
	struct list system = {0};
	bool is_whole = false;

	LIST_EACH (const struct task, other, task->tasks) {
		if (!apt_shares_root(task, other))
			continue;
		if (!system.count && other != task)
			return 0;
		list_add(&system, other);
		is_whole = is_whole || holds_whole_packages(other->layer);
	}
	if (dpkg_configure(&system, &tree, err) < 0 ||
	    alternatives_configure(&system, &tree, err) < 0)
		return -1;
	return is_whole ? system_configure(&system, &tree, err) : 0;
}

const struct source source_apt = {
	.name = "apt",
	.resolve = resolve,
	.unpack = unpack,
	.basis = basis,
	.matches = apt_matches,
	.reconcile = apt_reconcile,
	.setting = debian_setting,
	.prepare_transfer = host_apt_prepare_transfer,
	.configure = configure,
	.mirror_variable = DEBIAN_MIRROR_VARIABLE,
	.is_system = true,
};
