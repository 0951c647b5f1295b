/* An apt layer holds its packages' files, and a layer above it what their scripts have done. The
 * scripts run in a view of nothing but the system's whole apt layers, so boxes that differ in other
 * layers share the result, and none of those layers has a hand in it. */

#include "box/keys.h"
#include "box/places.h"
#include "pull/steps.h"
#include "sources/apt/apt.h"
#include "view/changes.h"

/* Raise it whenever the same packages would give another result. */
#define INSTALLER_VERSION "1"
#define ALTERNATIVES "/etc/alternatives"

enum { LOG_LINES = 8 };

struct step {
	struct task task;    /* of the layer that it makes */
	struct list layers;  /* of struct task: those whose packages it installs */
	struct list beneath; /* of struct task: those of the view that it runs in */
	bool is_first;
};

static int make_view(const struct step *step, const char **view, struct error *err)
{
	struct box box = *step->task.box;
	struct list tasks = {0}, facts = LIST_OF(build_assembly_id, "for scripts");

	box.layers = box.settings = box.twin_changes = (struct list){0};
	box.is_bare = box.is_completed = true;
	LIST_EACH (const struct task, task, step->beneath) {
		struct task *copy = COPY(task);
		struct layer *layer = COPY(task->layer);

		layer->settings = (struct list){0};
		LIST_EACH (const struct setting, setting, task->layer->settings)
			if (!equal(setting->key, "links"))
				list_add(&layer->settings, setting);
		copy->layer = layer;
		copy->tasks = &tasks;
		copy->box = &box;
		copy->is_installed = true;
		list_add(&tasks, copy);
		list_add(&box.layers, layer);
		LIST_ADD(&facts, layer->name, task->id, layer_digest(layer, KEY_ASSEMBLE));
	}
	*view = view_path(store_name_for(&facts));
	return view_assemble(step->task.store, &box, &tasks, path_base(*view), &(struct list){0},
			     false, err);
}

static int run_scripts(const struct step *step, const char *view, const char *folder,
		       struct error *err)
{
	const struct task *task = &step->task;
	const char *log = format("%s/%s.log", store_path(STORE_LOGS), task->id);
	char *output;
	struct process process = {
		LIST_OF(installed_runner(), "shell", CHANGES_OPTION, view, INSTALL_SCRIPT),
		.folder = folder, .output = &output, .errors = &output};

	if (!step->is_first)
		list_add(&process.argv, task_path(step->layers.items[0], LAYER_TREE));

	int status = process_run(&process, err);

	if (status <= 0)
		return status;
	file_write(AT_FDCWD, log, output, 0644);
	if (status != INSTALL_PARTLY)
		return fail(err, "%s\nits log is %s", last_lines(output, LOG_LINES), log);
	notice("warning: the script of a package in layer '%s' has failed; `dpkg --audit` in the box names it\n"
	       "%s\nits log is %s",
	       ((struct task *)step->layers.items[0])->layer->name, last_lines(output, LOG_LINES),
	       log);
	return 0;
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const struct step *step = (struct step *)task;
	const char *view, *folder;

	notice("installing the packages of layer '%s'",
	       ((struct task *)step->layers.items[0])->layer->name);
	if (make_view(step, &view, err) < 0 || store_scratch(task->store, &folder, err) < 0)
		return -1;

	const char *work = path_join(folder, CHANGES_WORK);
	AUTO_CLOSE int root = open(path_join(view, VIEW_ROOT), O_PATH | O_CLOEXEC);
	AUTO_CLOSE int place = mkdir(work, 0755) < 0 ? -1 : open(work, O_PATH | O_CLOEXEC);

	if (place < 0)
		return fail_errno(err, "cannot make %s", work);
	LIST_EACH (struct task, layer, step->layers)
		layer->progress = NEW(struct progress);
	if (apt_prepare_install(&step->layers, step->is_first, root, place, err) < 0 ||
	    run_scripts(step, view, folder, err) < 0 ||
	    unpack_folder(unpacker, path_join(folder, CHANGES_TREE), err) < 0)
		return -1;
	if (rename(path_join(folder, CHANGES_REMOVED),
		   path_join(unpacker->folder, CHANGES_REMOVED)) < 0)
		return fail_errno(err, "cannot write in %s", unpacker->folder);
	return 0;
}

static int remove_files(const struct task *task, const struct editor *view, struct error *err)
{
	size_t size = 0;
	const char *paths =
		file_read(AT_FDCWD, task_path(task, CHANGES_REMOVED), SIZE_MAX / 4, &size);

	LIST_EACH (const char, path, text_split_block(paths, size))
		if (edit_remove(view, path, err) < 0)
			return -1;
	return 0;
}

static int make_relative(const struct tree_entry *entry, void *view, struct error *err)
{
	const struct editor *tree = view;
	const char *path = entry->target ? path_join("/", entry->path) : NULL;

	if (!path || *entry->target != '/' || path_below(path, "/etc"))
		return 0;

	AUTO_CLOSE int folder = inroot_open(tree->root, path_folder(path), O_PATH);
	AUTO_CLOSE int choices = inroot_open(tree->root, ALTERNATIVES, O_PATH);
	const char *choice = path_below(entry->target, ALTERNATIVES);
	const char *target = choice ? link_read(choices, choice) : NULL;

	if (!equal(link_read(folder, entry->name), entry->target))
		return 0;
	return edit_link(tree, path, target && *target == '/' ? target : entry->target, err);
}

/* A view's links have to hold wherever it lies. Those in /etc stay, since scripts read them:
 * update-alternatives would take a relative one for the user's choice, and Java would find no
 * certificate. The others pass the alternatives by. */
static int mend_links(const struct task *task, int root, struct error *err)
{
	struct editor view = {root, "/", .what = format("layer '%s'", task->layer->name)};

	return task->box->is_bare ? 0
				  : tree_walk(AT_FDCWD, task_path(task, LAYER_TREE), make_relative,
					      &view, err);
}

static const struct source source_installed = {
	.name = "installed",
	.unpack = unpack,
	.make_room = remove_files,
	.configure = mend_links,
	.depends_on_place = true,
	.keeps_links = true,
};

static bool is_whole_system_layer(const struct task *task)
{
	const struct layer *layer = task->layer;

	return task->source == &source_apt && !layer->is_private &&
	       layer->arch == task->box->arch && equal(layer->mount, "/") &&
	       layer_is_whole(layer) && layer_flag(layer, "depends", true);
}

static bool has_suite_of(const struct task *task, const struct task *other)
{
	return equal(task_setting(task, "suite")->value, task_setting(other, "suite")->value);
}

/* The lowest layers, if they are a whole system. */
static struct list first_layers(const struct list *tasks)
{
	struct list first = {0};

	LIST_EACH (const struct task, task, *tasks) {
		if (task->layer->is_private)
			continue;
		if (!is_whole_system_layer(task) ||
		    (first.count && !has_suite_of(task, first.items[0])))
			break;
		list_add(&first, task);
	}
	return apt_is_complete(&first) ? first : (struct list){0};
}

static bool is_in(const struct list *tasks, const struct task *wanted)
{
	LIST_EACH (const struct task, task, *tasks)
		if (task == wanted)
			return true;
	return false;
}

bool install_needs(const struct list *tasks, const struct task *task)
{
	struct list first = first_layers(tasks);

	LIST_EACH (const struct task, layer, first)
		if (task == layer || equal(layer_text(task->layer, "role"), "emulator") ||
		    (task->layer->is_derived &&
		     equal(task->layer->name, format("%s" TWINS_ENDING, layer->layer->name))))
			return true;
	return false;
}

static struct step *make_step(struct list layers, const struct list *beneath, bool is_first)
{
	const struct task *top = layers.items[layers.count - 1];
	struct step *step = MAKE(struct step, *top, layers, .is_first = is_first);
	struct layer *layer = COPY(top->layer);
	struct list facts = LIST_OF(INSTALLER_VERSION, top->id);

	layer->name = format("%s" INSTALLED_ENDING, layer->name);
	layer->settings = (struct list){0};
	LIST_EACH (const struct setting, setting, top->layer->settings)
		if (text_matches(setting->key, "source|exclude"))
			list_add(&layer->settings, setting);
	list_append(&step->beneath, *beneath);
	LIST_EACH (const struct task, task, *beneath)
		if (!task->layer->is_derived)
			list_add(&facts, task->id);
	step->task =
		(struct task){top->store,	 top->box,   layer,
			      &source_installed, top->tasks, .pin.basis = store_name_for(&facts)};
	return step;
}

static struct step *first_step(const struct list *tasks)
{
	struct list first = first_layers(tasks), beneath = {0};

	LIST_EACH (const struct task, task, *tasks)
		if (install_needs(tasks, task))
			list_add(&beneath, task);
	return first.count ? make_step(first, &beneath, true) : NULL;
}

pid_t install_begin(const struct list *tasks)
{
	struct step *step = first_step(tasks);

	return step ? layer_begin(&step->task) : -1;
}

static bool take_step(struct step *step, struct list *tasks)
{
	const struct task *top = step->layers.items[step->layers.count - 1];
	struct error fault = {0};
	struct list all = {0};

	if (layer_pull(&step->task, &fault) < 0) {
		notice("warning: the packages of layer '%s' are only unpacked, since their scripts cannot run\n%s",
		       ((struct task *)step->layers.items[0])->layer->name, fault.text);
		return false;
	}
	LIST_EACH (struct task, task, *tasks) {
		task->is_installed |= is_in(&step->layers, task);
		list_add(&all, task);
		if (task == top)
			list_add(&all, &step->task);
	}
	*tasks = all;
	return true;
}

bool install_all(struct list *tasks)
{
	struct step *step = first_step(tasks);

	if (!step)
		return true;
	if (!take_step(step, tasks))
		return false;

	const struct task *system = step->layers.items[0];
	struct list beneath = {0};

	list_append(&beneath, step->beneath);
	list_add(&beneath, &step->task);
	LIST_EACH (struct task, task, *tasks) {
		struct list alone = {0};

		if (task->is_installed || !is_whole_system_layer(task) || !task->pin.files.count)
			continue;
		if (!has_suite_of(task, system) || layer_text(task->layer, "omit"))
			break;
		list_add(&alone, task);
		step = make_step(alone, &beneath, false);
		if (!take_step(step, tasks))
			return false;
		list_add(&beneath, task);
		list_add(&beneath, &step->task);
	}
	return true;
}
