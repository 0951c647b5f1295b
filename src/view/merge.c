#include "view/layers.h"

#include "layouts/cuda/layout.h"
#include "layouts/manylinux/manylinux.h"
#include "sources/source.h"
#include "view/processors.h"

#define LOOPBACK "sys/devices/virtual/net/lo"

static int layout_manylinux(const struct editor *tree, const struct arch *arch, struct error *err)
{
	struct editor replacing = *tree;

	(void)arch;
	replacing.keeps_entries = false;
	if (manylinux_libraries(&replacing, err) < 0)
		return -1;
	return manylinux_python(&replacing, err);
}

/* A layout must leave alone a tree that it has laid out, since a store may hold such a one: see
 * pull/layer.c. A program's old path must still lead to it, since that is where its origin is. */
static const struct {
	const char *name;
	int (*apply)(const struct editor *tree, const struct arch *arch, struct error *err);
} layouts[] = {{"cuda", layout_cuda},
	       {"old-glibc", layout_old_glibc},
	       {"manylinux_2_28", layout_manylinux}};

struct merge {
	struct editor view;
	const char *anchor;
};

static int merge_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct merge *merge = context;

	return edit_add(&merge->view, entry, merge->anchor, err);
}

/* Points *folder at a hard-linked copy of the layer's parts, with its layout applied. */
static int lay_out(const struct task *task, const char **folder, struct error *err)
{
	const struct layer *layer = task->layer;
	const char *name = layer_text(layer, "layout");

	if (store_scratch(task->store, folder, err) < 0)
		return -1;

	AUTO_CLOSE int copy = open(*folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct merge parts = {{copy, "/", .stays_in_place = true}, NULL};
	const struct editor tree = {copy, "/", .stays_in_place = true, .keeps_entries = true};

	if (copy < 0)
		return fail_errno(err, "cannot open %s", *folder);
	LIST_EACH (const struct task, part, task->parts)
		if (tree_walk(AT_FDCWD, task_path(part, LAYER_TREE), merge_entry, &parts, err) < 0)
			return -1;
	TABLE_EACH (row, layouts)
		if (equal(row->name, name) && row->apply(&tree, layer->arch, err) < 0)
			return advise(err, "%s: check that layer '%s' is what 'layout = %s' is for",
				      layer_where(layer, "layout"), layer->name, name);
	return 0;
}

/* Where the layer's absolute links begin. */
static const char *anchor_of(const struct task *task)
{
	const struct layer *layer = task->layer;
	const char *sysroot = task->box->sysroot;

	if (task->source->keeps_links)
		return NULL;
	if (layer->is_private)
		return layer_place(layer);
	if (*sysroot && path_below(layer->mount, sysroot))
		return sysroot;
	return task->source->is_system ? layer->mount : "/";
}

static int add_links(const struct layer *layer, const struct editor *view, struct error *err)
{
	LIST_EACH (const char, link, layer_words(layer, "links")) {
		const char *path = text_before(link, "=");
		const char *target = link + strlen(path);

		if (!path_clean(path)[1] || !*target || !target[1])
			return fail(err, "%s: '%s' is not a link\nwrite PATH=TARGET",
				    layer_where(layer, "links"), link);
		if (edit_link(view, path, target + 1, err) < 0)
			return -1;
	}
	return 0;
}

/* The layer in the store stays as it is. */
static int merge_layer(const struct task *task, int root, struct unpacked_layer *merged,
		       struct error *err)
{
	const struct layer *layer = task->layer;
	struct merge merge = {
		.view = {root, layer_place(layer), .stays_in_place = layer->is_private,
			 .what = format("layer '%s'", layer->name)},
		.anchor = anchor_of(task),
	};

	*merged = (struct unpacked_layer){layer, task->id, .tree = task_path(task, LAYER_TREE)};
	if (layer_text(layer, "layout") && lay_out(task, &merged->tree, err) < 0)
		return -1;

	AUTO_CLOSE int tree = open(merged->tree, O_PATH | O_DIRECTORY | O_CLOEXEC);

	for (size_t i = task->parts.count; i--;)
		if (origins_read(task_path(task->parts.items[i], ""), tree, &merged->origins, err) <
		    0)
			return -1;
	if (edit_folder(&merge.view, "/", err) < 0 ||
	    (task->source->make_room && task->source->make_room(task, &merge.view, err) < 0) ||
	    tree_walk(AT_FDCWD, merged->tree, merge_entry, &merge, err) < 0)
		return -1;
	return add_links(layer, &merge.view, err);
}

/* UCX, and with it MPI, reads this at every start. */
static int describe_loopback(const struct editor *tree, struct error *err)
{
	static const char *const facts[][2] = {{"address", "00:00:00:00:00:00"},
					       {"addr_len", "6"},
					       {"carrier", "1"},
					       {"dev_id", "0x0"},
					       {"flags", "0x9"},
					       {"ifindex", "1"},
					       {"iflink", "1"},
					       {"mtu", "65536"},
					       {"operstate", "unknown"},
					       {"type", "772"}};

	TABLE_EACH (fact, facts)
		if (edit_text(tree, path_join(LOOPBACK, (*fact)[0]), format("%s\n", (*fact)[1]),
			      err) < 0)
			return -1;
	return edit_link(tree, "sys/class/net/lo", LOOPBACK, err);
}

/* For a box in which no package's script has made them. */
static int add_local_folders(const struct editor *tree, struct error *err)
{
	static const char *const local[] = {"bin",     "etc",  "games", "include",   "lib",
					    "libexec", "sbin", "share", "share/man", "src"};

	TABLE_EACH (name, local)
		if (!edit_exists(tree, path_join("usr/local", *name)) &&
		    edit_folder(tree, path_join("usr/local", *name), err) < 0)
			return -1;
	if (edit_exists(tree, "usr/local/man"))
		return 0;
	return edit_link(tree, "usr/local/man", "usr/local/share/man", err);
}

int layers_merge(const struct box *box, const struct list *tasks, const char *folder,
		 struct list *layers, struct error *err)
{
	static const char *const usual[] = {"dev",  "sys", "tmp", "run",     "home",
					    "root", "etc", "var", "var/tmp", PROCESSORS_PLACE};
	AUTO_CLOSE int root =
		mkdir(folder, 0755) < 0 ? -1 : open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct editor tree = {.root = root, .place = "/", .what = "the usual folders"};

	if (root < 0)
		return fail_errno(err, "cannot make %s", folder);
	LIST_EACH (const struct task, task, *tasks) {
		struct unpacked_layer *layer = NEW(struct unpacked_layer);

		if (merge_layer(task, root, layer, err) < 0)
			return -1;
		list_add(layers, layer);
	}
	LIST_EACH (const struct task, task, *tasks)
		if (task->source->configure && !task->layer->is_private &&
		    task->source->configure(task, root, err) < 0)
			return -1;
	if (layout_cuda_complete(box, root, err) < 0)
		return -1;
	TABLE_EACH (path, usual)
		if (edit_folder(&tree, *path, err) < 0)
			return -1;
	/* Where the target's files are not at the root, qemu looks among them first. An empty
	 * folder there would hide every process from ps. */
	if (edit_remove(&tree, "proc", err) < 0 ||
	    edit_remove(&tree, path_join(box->sysroot, "proc"), err) < 0)
		return -1;
	if (box->is_bare)
		return 0;
	return describe_loopback(&tree, err) < 0 ? -1 : add_local_folders(&tree, err);
}
