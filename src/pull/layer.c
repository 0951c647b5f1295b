#include <sys/prctl.h>

#include "box/keys.h"
#include "pull/steps.h"
#include "unpack/origins.h"
#include "view/open.h"

/* Raise it whenever the same files and settings would give another tree, or stores go on using the
 * old one. tests/promises/promises.bats fails when a tree changes without it. */
#define UNPACKER_VERSION "1"
/* The layers that are being built further up the chain of processes. */
#define BUILDING_VARIABLE "CROSSBOX_BUILDING"

static const char *id_of(const struct task *task, const char *version, const char *settings,
			 const char *contents)
{
	struct list facts = LIST_OF(version, settings, contents);

	if (task->source->depends_on_place)
		LIST_ADD(&facts, task->layer->mount, task->pin.basis);
	/* Package and version end up in the layer's origins. If they did not count, a lock with
	 * false ones would spoil the layer for every box that shares it. */
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		list_add(&facts, file->sha256);
		list_add(&facts, file->package);
		list_add(&facts, file->version);
	}
	return store_name_for(&facts);
}

static const char *whole_id(const struct task *task, const char *contents)
{
	return id_of(task, UNPACKER_VERSION, layer_digest(task->layer, KEY_UNPACK), contents);
}

/* A toolkit's packages come in many combinations, so the store keeps each by itself. Any other
 * `subdir` may be a link from one package into another. */
static bool is_split(const struct task *task)
{
	const char *subdir = layer_text(task->layer, "subdir"), *source = task->source->name;

	if (!equal(layer_text(task->layer, "layout"), "cuda"))
		return false;
	return subdir ? equal(source, "apt") && equal(subdir, "usr")
		      : text_matches(source, "wheel|redist");
}

static int fetch_files(struct task *task, struct error *err)
{
	LIST_EACH (struct pinned_file, file, task->pin.files) {
		if (task->source->fetch && !task->store->offline &&
		    !download_is_there(file->sha256) && client_bring(task, err) < 0)
			return -1;

		int result = task->source->fetch ? task->source->fetch(task, file, err)
						 : download_pinned(task, file, err);

		if (result < 0)
			return -1;
		task->progress->done += file->size;
	}
	return 0;
}

static int check_selection(const struct task *task, const struct unpacker *unpacker,
			   struct error *err)
{
	const char *key = unpacker->selection.subdir ? "subdir" : "include";

	if (unpacker->taken || !layer_text(task->layer, key))
		return 0;
	if (unpacker->selection.subdir &&
	    !equal(unpacker->selection.subdir, selection_of(task->layer).subdir))
		return fail(
			err,
			"%s: the 'subdir' of layer '%s' is a link to %s, and nothing matches there\n"
			"name a folder that the layer's source holds",
			layer_where(task->layer, key), task->layer->name,
			unpacker->selection.subdir);
	return fail(err,
		    "%s: nothing in layer '%s' matches its 'subdir' and 'include'\n"
		    "write paths as `tar tf` shows them; 'include' begins below 'subdir'",
		    layer_where(task->layer, key), task->layer->name);
}

/* If `subdir` gives nothing because it is a link, begins again from where that leads. */
static int take_files(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const struct unpacker unused = *unpacker;

	if (task->source->unpack(task, unpacker, err) < 0)
		return -1;

	const char *subdir =
		unpacker->taken ? NULL
				: subdir_follow_links(unpacker, layer_path(task->layer, "path"));

	if (!subdir)
		return 0;
	*unpacker = unused;
	unpacker->selection.subdir = *subdir ? subdir : NULL;
	if (task->progress)
		task->progress->done = 0;
	return task->source->unpack(task, unpacker, err);
}

static int unpack(struct task *task, const char *folder, struct seal *seal, struct error *err)
{
	AUTO_UNPACKER unpacker;
	struct timespec begun;

	if (unpacker_open(&unpacker, folder, err) < 0 || store_now(folder, &begun, err) < 0)
		return -1;
	unpacker.selection = selection_of(task->layer);
	unpacker.version = layer_text(task->layer, "version");
	unpacker.progress = task->progress;
	if (take_files(task, &unpacker, err) < 0 ||
	    (!is_split(task) && check_selection(task, &unpacker, err) < 0))
		return -1;
	progress_clear(task->progress);
	if (origins_write(folder, unpacker.root, &unpacker.origins, err) < 0 ||
	    store_reset_times(folder, &begun, err) < 0)
		return -1;
	return seal_write(folder, seal, err);
}

static int fetch_and_unpack(struct task *task, const char *folder, struct error *err)
{
	struct progress *progress = task->progress;
	size_t count = task->pin.files.count;
	struct seal seal;

	LIST_EACH (const struct pinned_file, file, task->pin.files)
		progress->total += file->size;
	if (count && !layer_text(task->layer, "path") && !task->store->offline)
		notice("pulling layer '%s' (%s, %s)", task->layer->name,
		       count > 1 ? format("%zu files", count)
				 : ((struct pinned_file *)task->pin.files.items[0])->name,
		       format_size(progress->total));
	progress->label = format("fetching %s", task->layer->name);
	if (fetch_files(task, err) < 0)
		return -1;
	progress->label = format("unpacking %s", task->layer->name);
	progress->done = 0;
	return unpack(task, folder, &seal, err);
}

/* Returns whether the layer `id` is there to be used, and if so gives the task that id. */
static int find_layer(struct task *task, const char *id, struct error *err)
{
	const char *folder = path_join(store_path(STORE_LAYERS), id);
	struct seal seal;

	if (!path_exists(folder))
		return 0;
	if (task->store->check &&
	    !(seal_read(folder, &seal) && equal(seal.digest, seal_digest(folder)))) {
		notice("layer '%s' is damaged, and will be replaced", task->layer->name);
		return store_discard(folder, err);
	}
	task->id = id;
	return 1;
}

static int make_pinned(struct task *task, struct error *err)
{
	const char *what = format("layer '%s'", task->layer->name), *folder;
	AUTO_CLOSE int guard = store_guard(task->store, task->id, what, err);
	int is_there = guard < 0 ? -1 : find_layer(task, task->id, err);

	if (is_there)
		return is_there < 0 ? -1 : 0;
	if (store_scratch(task->store, &folder, err) < 0)
		return -1;
	task->progress = NEW(struct progress);

	int result = fetch_and_unpack(task, folder, err);

	progress_clear(task->progress);
	return result < 0 ? -1 : store_publish(folder, task_path(task, ""), err);
}

/* A builder that needs the layer it builds would wait for our guard without end. */
static int pull_pinned(struct task *task, struct error *err)
{
	const char *variable = getenv(BUILDING_VARIABLE);
	const char *building = format("%s", variable ? variable : "");

	if (strstr(building, task->id))
		return fail(err, "%s: layer '%s' is needed to build itself\nname another builder",
			    layer_where(task->layer, "builder"), task->layer->name);
	setenv(BUILDING_VARIABLE, format("%s %s", building, task->id), 1);

	int result = make_pinned(task, err);

	setenv(BUILDING_VARIABLE, building, 1);
	return result;
}

/* Times count in the id. Otherwise a file that goes back to earlier contents would get its earlier
 * time too, and make would rebuild nothing. */
static int snapshot(struct task *task, struct error *err)
{
	const char *folder;
	struct seal seal;

	if (store_scratch(task->store, &folder, err) < 0 || unpack(task, folder, &seal, err) < 0)
		return -1;
	task->id = whole_id(task, format("%s %s", seal.digest, seal.times));

	AUTO_CLOSE int guard = store_guard(task->store, task->id, NULL, err);
	int is_there = guard < 0 ? -1 : find_layer(task, task->id, err);

	if (is_there)
		return is_there < 0 ? -1 : 0;
	return store_publish(folder, task_path(task, ""), err);
}

static int pull_unpinned(struct task *task, struct error *err)
{
	const char *fingerprint;

	if (layer_fingerprint(task->layer, &fingerprint, err) < 0)
		return -1;

	const char *name = whole_id(task, fingerprint);
	const char *note = path_join(store_path(STORE_SNAPSHOTS), name);
	AUTO_CLOSE int guard = store_guard(task->store, name, NULL, err);

	if (guard < 0)
		return -1;
	task->id = file_read_text(note, 256);
	if (!task->store->check && task->id && path_exists(task_path(task, LAYER_TREE)))
		return 0;
	if (snapshot(task, err) < 0)
		return -1;
	if (file_replace(note, task->id, strlen(task->id), 0644) < 0)
		return fail_errno(err, "cannot write %s", note);
	return 0;
}

static int pull_packages(struct task *task, struct error *err)
{
	struct unpacker all = {.selection = selection_of(task->layer)};

	task->parts = (struct list){0};
	LIST_EACH (struct pinned_file, file, task->pin.files) {
		struct task *part = COPY(task);

		part->pin.files = (struct list){0};
		list_add(&part->pin.files, file);
		part->id = id_of(part, UNPACKER_VERSION,
				 layer_digest_from(task->layer, KEY_UNPACK, KEY_UNPACK),
				 task->source->name);
		if (pull_pinned(part, err) < 0)
			return -1;
		all.taken += tree_names(AT_FDCWD, task_path(part, LAYER_TREE)).count;
		list_add(&task->parts, part);
	}
	return check_selection(task, &all, err);
}

/* The migration of released stores. They have a layer with a `layout` in one piece, under one of
 * two names, and may have no downloads left. */
static int find_released(struct task *task, struct error *err)
{
	const char *settings = layer_digest(task->layer, KEY_UNPACK);
	int is_there = find_layer(task, id_of(task, "1 before layout", settings, ""), err);

	return is_there ? is_there : find_layer(task, id_of(task, "1", settings, ""), err);
}

int layer_pull(struct task *task, struct error *err)
{
	list_add(&task->parts, task);
	if (task->source == &source_dir)
		return pull_unpinned(task, err);

	int is_there = layer_text(task->layer, "layout") ? find_released(task, err) : 0;

	if (is_there)
		return is_there < 0 ? -1 : 0;
	task->id = whole_id(task, "");
	return is_split(task) ? pull_packages(task, err) : pull_pinned(task, err);
}

pid_t layer_begin(struct task *task)
{
	struct store *store = task->store;
	pid_t child = store->check ? -1 : fork();

	if (child != 0)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	*store = (struct store){.offline = store->offline};
	if (store_begin(store, IGNORED) == 0)
		layer_pull(task, IGNORED);
	store_end(store);
	_exit(0);
}
