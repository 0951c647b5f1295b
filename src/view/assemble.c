#include "view/assemble.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/graft.h"
#include "store/origins.h"
#include "store/seal.h"
#include "view/twins.h"

#define VIEW_LAYERS "layers" /* a line for each: its id, a space and its name */

const char *view_path(const char *name)
{
	return path_join(store_path(STORE_VIEWS), name);
}

struct list view_layers(const char *name, bool own_only)
{
	const char *text =
		file_read(AT_FDCWD, path_join(view_path(name), VIEW_LAYERS), 1 << 20, NULL);
	struct list lines = text_split(text ? text : "", "\n"), ids = {0};

	LIST_EACH (const char, line, &lines)
		if (!own_only || !strstr(line, " _"))
			list_add(&ids, text_copy(line, strcspn(line, " ")));
	return ids;
}

uint64_t view_size(const char *name)
{
	struct list ids = view_layers(name, false);
	uint64_t bytes = 0;
	struct seal seal;

	LIST_EACH (const char, id, &ids)
		if (seal_read(path_join(store_path(STORE_LAYERS), id), &seal))
			bytes += seal.bytes;
	return bytes;
}

int view_hold(const char *name, int how)
{
	AUTO_CLOSE int fd = open(view_path(name), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || flock(fd, how) < 0 ? -1 : fd_take(&fd);
}

static const char *anchor_of(const struct task *task)
{
	const struct layer *layer = task->layer;
	const char *sysroot = task->box->sysroot;

	if (layer->is_private)
		return layer_place(layer);
	if (*sysroot && path_below(layer->mount, sysroot))
		return sysroot;
	return task->source->is_system ? layer->mount : "/";
}

static int add_links(const struct layer *layer, const struct graft *graft, struct error *err)
{
	struct list links = layer_words(layer, "links");

	LIST_EACH (const char, link, &links) {
		const char *path = text_copy(link, strcspn(link, "="));
		const char *target = link + strlen(path);

		if (!path_clean(path)[1] || !*target || !target[1])
			return fail(err, "%s: '%s' is not a link\nwrite PATH=TARGET",
				    layer_where(layer, "links"), link);
		if (graft_link(graft, path, target + 1, err) < 0)
			return -1;
	}
	return 0;
}

static int add_layer(const struct task *task, int root, struct error *err)
{
	const struct graft graft = {
		.root = root,
		.place = layer_place(task->layer),
		.anchor = anchor_of(task),
		.is_private = task->layer->is_private,
		.what = format("layer '%s'", task->layer->name),
	};

	if (graft_tree(&graft, task_path(task, LAYER_TREE), err) < 0)
		return -1;
	return add_links(task->layer, &graft, err);
}

static int fill_root(const struct list *tasks, const char *folder, struct error *err)
{
	static const char *const usual[] = {"proc", "dev",  "sys", "tmp", "run",
					    "home", "root", "etc", "var", "var/tmp"};
	AUTO_CLOSE int root =
		mkdir(folder, 0755) < 0 ? -1 : open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct graft graft = {.root = root, .place = "/", .what = "the usual folders"};

	if (root < 0)
		return fail_errno(err, "cannot make %s", folder);
	LIST_EACH (const struct task, task, tasks)
		if (add_layer(task, root, err) < 0)
			return -1;
	LIST_EACH (const struct task, task, tasks)
		if (task->source->configure && !task->layer->is_private &&
		    task->source->configure(task, root, err) < 0)
			return -1;
	TABLE_EACH (path, usual)
		if (graft_folder(&graft, *path, err) < 0)
			return -1;
	return 0;
}

static int make_view(const struct box *box, const struct list *tasks, const char *view,
		     const char *cache, struct error *err)
{
	struct list layers = {0}, lines = {0};
	struct timespec begun;

	if (store_now(view, &begun, err) < 0)
		return -1;
	LIST_EACH (const struct task, task, tasks) {
		struct unpacked_layer *layer = NEW(struct unpacked_layer);

		*layer = (struct unpacked_layer){.layer = task->layer,
						 .tree = task_path(task, LAYER_TREE)};
		if (origins_read(task, &layer->origins, err) < 0)
			return -1;
		list_add(&layers, layer);
		list_add(&lines, format("%s %s\n", task->id, task->layer->name));
	}
	if (file_write(AT_FDCWD, path_join(view, VIEW_LAYERS), text_join(&lines, ""), 0644) < 0)
		return fail_errno(err, "cannot write in %s", view);
	if (fill_root(tasks, path_join(view, VIEW_ROOT), err) < 0 ||
	    twins_install(box, &layers, view, cache, err) < 0)
		return -1;
	return store_undate(view, &begun, err);
}

static bool are_alike(const char *one, const char *other)
{
	struct seal first, second;
	struct error ignored;

	return seal_measure(one, &first, &ignored) == 0 &&
	       seal_measure(other, &second, &ignored) == 0 && equal(first.digest, second.digest);
}

/* Runs may still hold the damaged view, so it is only renamed, and left to gc. */
static int replace_view(const struct box *box, const char *fresh, const char *view,
			struct error *err)
{
	struct list cached = store_names(STORE_TWINS);
	char *aside = format("%s.XXXXXX", view);

	notice("the assembled files of %s are damaged, and will be replaced", box->name);
	LIST_EACH (const char, name, &cached)
		if (tree_remove(AT_FDCWD, path_join(store_path(STORE_TWINS), name), err) < 0)
			return -1;
	if (!mkdtemp(aside) || rename(view, aside) < 0)
		return fail_errno(err, "cannot replace %s", view);
	return store_publish(fresh, view, err);
}

int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *key, struct error *err)
{
	/* One guard for all views, since they share the cache of twins. */
	AUTO_CLOSE int guard = store_guard(store, STORE_VIEWS, NULL, err);
	const char *view = view_path(key), *cache = store_path(STORE_TWINS), *fresh;
	bool is_there = path_exists(view);

	if (guard < 0)
		return -1;
	if (is_there && !store->check)
		return 0;
	if ((store->check && store_scratch(store, &cache, err) < 0) ||
	    store_scratch(store, &fresh, err) < 0 || make_view(box, tasks, fresh, cache, err) < 0)
		return -1;
	if (!is_there)
		return store_publish(fresh, view, err);
	return are_alike(fresh, view) ? 0 : replace_view(box, fresh, view, err);
}
