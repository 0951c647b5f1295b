/* Debian packages, chosen by apt-get. */
#include "sources/apt/apt.h"

static int resolve(struct task *task, struct error *err)
{
	struct apt_query query = apt_query_of(task);

	return aptget_pin(task, &query, err);
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files)
		if (deb_unpack(unpacker, file, !deb_is_omitted(task, file), err) < 0)
			return -1;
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

	LIST_EACH (const struct task, other, *task->tasks) {
		if (!task_shares_root(task, other))
			continue;
		if (!system.count && other != task)
			return 0;
		list_add(&system, other);
		is_whole = is_whole || layer_is_whole(other->layer);
	}
	/* There the first scripts are yet to run. */
	if (task->box->is_bare && !edit_exists(&tree, DPKG_DATABASE "/status"))
		return 0;
	if (dpkg_configure(&system, &tree, err) < 0 ||
	    alternatives_configure(&system, &tree, err) < 0)
		return -1;
	return is_whole ? system_configure(&system, &tree, err) : 0;
}

const struct source source_apt = {
	.name = "apt",
	.resolve = resolve,
	.unpack = unpack,
	.basis = apt_basis,
	.matches = apt_matches,
	.reconcile = apt_reconcile,
	.setting = debian_setting,
	.prepare_transfer = host_apt_prepare_transfer,
	.configure = configure,
	.mirror_variable = DEBIAN_MIRROR_VARIABLE,
	.is_system = true,
};
