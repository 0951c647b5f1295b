/* Finding a box file, and folding in the boxes that it inherits from. */

#include "box/boxfile.h"
#include "box/keys.h"
#include "box/places.h"
#include "box/shipped.h"
#include "box/with.h"

const char *box_find_file(void)
{
	for (const char *folder = path_absolute(".");; folder = path_folder(folder)) {
		if (path_exists(path_join(folder, BOX_FILE_NAME)))
			return path_join(folder, BOX_FILE_NAME);
		if (equal(folder, "/"))
			return NULL;
	}
}

static void name_by_file(struct box *box, const char *file)
{
	box->name = box->file = path_join(path_absolute(path_folder(file)), path_base(file));
	box->lock = format("%.*s.lock", (int)strlen(box->file) - (has_suffix(file, ".ini") ? 4 : 0),
			   box->file);
}

/* What to take in place of an unknown box. */
static const char *alternatives_to(const char *name)
{
	struct list names = box_shipped_names(), releases = {0};
	const char *release = strstr(name, "cuda");

	if (release && isdigit((unsigned char)release[strlen("cuda")]))
		LIST_EACH (const char, other, names)
			if (text_matches(other, format("%.*scuda*", (int)(release - name), name)))
				list_add(&releases, other);
	if (!releases.count)
		return text_suggest(name, &names);
	return format("there are %s, and each later 13.x", text_join(&releases, ", "));
}

static int locate_file(const struct setting *name, struct box *box, struct error *err)
{
	const char *where = name->file ? format("%s: ", setting_where(name)) : "";
	const char *file = name->file ? setting_path(name) : name->value;

	if (name->confined_to && !path_below(file, name->confined_to))
		return fail(
			err,
			"%s'%s' leads out of %s\nif you trust this box file, name it with --box",
			where, name->value, name->confined_to);
	if (!path_exists(file) && !strchr(name->value, '/') && !has_suffix(file, ".ini"))
		return fail(err, "%sunknown box '%s'\n%s", where, name->value,
			    alternatives_to(name->value));
	name_by_file(box, file);
	return 0;
}

static int read_file(struct box *box, const char *confined_to, struct error *err)
{
	AUTO_CLOSE int fd = open(box->file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	size_t size;
	const char *data = fd < 0 ? NULL : fd_read(fd, BOX_MOST_BYTES, &size);

	if (!data && errno == EFBIG)
		return fail(err, "%s is larger than %s\nis it the box file that you meant?",
			    box->file, format_size(BOX_MOST_BYTES));
	if (!data)
		return fail_errno(err,
				  "cannot read the box file %s\n"
				  "give --box a box file, or a name from `crossbox list`",
				  box->file);
	list_add(&box->texts, MAKE(struct file_text, box->file, data, size));
	return boxfile_parse(box->file, data, size, confined_to, box, err);
}

static void override(struct list *settings, const struct list *newer)
{
	LIST_EACH (const struct setting, setting, *newer) {
		struct setting *inherited = (struct setting *)setting_find(settings, setting->key);

		if (inherited)
			*inherited = *setting;
		else
			list_add(settings, setting);
	}
}

static const char *usual_mount(const struct layer *layer)
{
	if (equal(layer_text(layer, "layout"), "cuda"))
		return "/usr/local/cuda";
	return equal(layer_text(layer, "source"), "conda") ? CONDA_USUAL_PREFIX : "/";
}

static int complete_layer(const struct box *box, struct layer *layer, struct error *err)
{
	const char *arch = layer_text(layer, "arch"), *mount = layer_text(layer, "mount");
	bool is_host = layer_text(layer, "twins") ||
		       (layer_text(layer, "role") && !equal(layer_text(layer, "role"), "runtime"));
	const struct arch *usual_arch = is_host ? arch_host() : box->arch;

	layer->source = layer_text(layer, "source");
	layer->is_private = layer_text(layer, "twins") || layer_text(layer, "role");
	layer->arch = arch ? arch_named(arch) : usual_arch;
	layer->mount = mount ? mount : path_clean(path_join(box->sysroot, usual_mount(layer)));
	return key_check_layer(layer, err);
}

/* Wheels for a folder of a Python do not stand for that Python, whatever their layer is called. */
static bool goes_into(const struct layer *layer, const struct layer *inherited)
{
	const char *mount = layer_text(layer, "mount");

	return equal(layer_text(layer, "source"), "wheel") && !equal(inherited->source, "wheel") &&
	       mount && text_matches(mount, "*/site-packages|*/dist-packages") &&
	       !equal(mount, inherited->mount);
}

/* A section with the name of an inherited layer replaces that layer if it names a source,
 * and otherwise changes single keys of it. */
static int add_layer(struct box *box, struct layer *layer, struct error *err)
{
	struct layer *inherited = (struct layer *)box_layer(box, layer->name);

	if (inherited && goes_into(layer, inherited)) {
		layer->name = format("%s-wheels", layer->name);
		return add_layer(box, layer, err);
	}
	if (!inherited && has_suffix(layer->name, TWINS_ENDING) && !layer_text(layer, "source")) {
		layer->arch = arch_host();
		list_add(&box->twin_changes, layer);
		return 0;
	}
	if (!inherited) {
		list_add(&box->layers, layer);
		return complete_layer(box, layer, err);
	}
	if (layer_text(layer, "source")) {
		*inherited = *layer;
		return complete_layer(box, inherited, err);
	}

	struct layer before = *inherited;

	override(&inherited->settings, &layer->settings);
	if (complete_layer(box, inherited, err) < 0)
		return -1;
	if (!layer_text(layer, "mount"))
		inherited->mount = before.mount;
	if (!layer_text(layer, "arch"))
		inherited->arch = before.arch;
	return 0;
}

/* `with` may be NULL. */
static int add_with(struct box *box, const struct setting *with, struct error *err)
{
	struct box more = {0};

	if (!with)
		return 0;
	if (with_expand(box, with, &more, err) < 0)
		return -1;
	LIST_EACH (struct layer, layer, more.layers) {
		layer->is_from_command_line = layer->is_from_with_option = !with->file;
		if (add_layer(box, layer, err) < 0)
			return -1;
	}
	return variables_inherit(&box->env, &more.env, err);
}

static int inherit(struct box *box, const struct box *parent, struct error *err)
{
	struct list own_layers = box->layers, own_env = box->env, own_run = box->run;
	const char *arch = box_text(box, "arch"), *under = box_text(box, "under");

	box->arch = arch ? arch_named(arch) : parent->arch;
	box->sysroot = format("%s%s", under && under[1] ? under : "", parent->sysroot);
	box->layers = parent->layers;
	box->twin_changes = parent->twin_changes;
	box->env = parent->env;
	box->run = parent->run;
	list_append(&box->texts, parent->texts);
	LIST_EACH (const char, key, LIST_OF("wine", "policy"))
		if (box_text(parent, key) && !box_text(box, key))
			list_add(&box->settings, setting_find(&parent->settings, key));
	override(&box->run, &own_run);
	LIST_EACH (struct layer, layer, box->layers)
		if (under)
			layer->mount = path_clean(path_join(under, layer->mount));
	LIST_EACH (struct layer, layer, own_layers)
		if (add_layer(box, layer, err) < 0)
			return -1;
	if (add_with(box, setting_find(&box->settings, "with"), err) < 0 ||
	    variables_inherit(&box->env, &own_env, err) < 0)
		return -1;
	if (box->env.count > BOX_MOST_VARIABLES)
		return fail(err, "%s has more than %d variables\nremove some", box->file,
			    BOX_MOST_VARIABLES);
	return 0;
}

static int read_shipped(struct box *box, const struct shipped_text *text, struct error *err)
{
	if (!text)
		return fail(err, "%s lacks the box '%s'\nrestore it, or run `crossbox lock`",
			    box->shipped->lock, box->name);
	box->file = text->file;
	return shipped_parse(text, text->data, box, err);
}

/* A shipped box inherits only from another. */
static int read_parent(const struct box *box, const struct setting *from, const char *confined_to,
		       struct box *parent, struct error *err)
{
	const struct shipped_text *text = shipped_box(box->shipped, from->value);

	parent->name = from->value;
	parent->is_shipped = text || box->is_shipped || box->shipped->lacks_box;
	if (parent->is_shipped)
		return read_shipped(parent, text, err);
	return locate_file(from, parent, err) < 0 ? -1 : read_file(parent, confined_to, err);
}

/* `box` has been read. */
static int add_ancestors(struct box *box, const char *confined_to, int depth, struct error *err)
{
	struct box parent = {.arch = arch_named("aarch64"), .sysroot = "", .shipped = box->shipped};
	const struct setting *from = setting_find(&box->settings, "from");

	if (from && depth == BOX_MOST_DEPTH)
		return fail(err,
			    "%s: 'from' goes in a circle, or more than %d boxes deep\n"
			    "let one of them begin from a shipped box",
			    setting_where(from), BOX_MOST_DEPTH);
	if (from && (read_parent(box, from, confined_to, &parent, err) < 0 ||
		     add_ancestors(&parent, confined_to, depth + 1, err) < 0))
		return -1;
	return inherit(box, &parent, err);
}

static int load(struct box *box, const char *confined_to, bool renews_lock, struct error *err)
{
	const struct box located = *box;

	box->shipped = shipped_open(renews_lock ? NULL : box->lock);
	if ((box->is_shipped ? read_shipped(box, shipped_box(box->shipped, box->name), err)
			     : read_file(box, confined_to, err)) == 0 &&
	    add_ancestors(box, confined_to, 0, err) == 0)
		return 0;
	if (!box->shipped->lacks_box)
		return -1;
	/* The box file has moved on to another box, which was written for today's parents. */
	*box = located;
	return load(box, confined_to, true, err);
}

static int add_folder(struct box *box, const char *folder, const char *mount, struct error *err)
{
	const char *const pairs[][2] = {{"source", "dir"}, {"path", folder}, {"mount", mount}};
	const char *name = format("_%zu", box->layers.count); /* none that a box file can use */
	struct layer *layer = MAKE(struct layer, name, .is_from_command_line = true);

	TABLE_EACH (pair, pairs) {
		struct setting *setting =
			MAKE(struct setting, .key = (*pair)[0], .value = (*pair)[1]);

		if (key_check(SECTION_LAYER, setting, err) < 0)
			return -1;
		list_add(&layer->settings, setting);
	}
	return add_layer(box, layer, err);
}

static int check_whole(const struct box *box, struct error *err)
{
	if (!box->layers.count)
		return fail(
			err,
			"%s:1: the box has no layers\nadd 'from = default' to [box], or a [layer NAME]",
			box->file);
	if (box->layers.count > BOX_MOST_LAYERS)
		return fail(err, "%s has more than %d layers\njoin some of them", box->name,
			    BOX_MOST_LAYERS);
	struct list lower = {0};

	LIST_EACH (const struct layer, layer, box->layers) {
		const char *runtime = layer_text(layer, "runtime");
		const char *followed = layer_text(layer, "follows");

		if (followed && !text_in(&lower, followed))
			return fail(err,
				    "%s: there is no layer '%s' below this one\n"
				    "name the layer whose versions this one is to take",
				    layer_where(layer, "follows"), followed);
		list_add(&lower, layer->name);
		if (runtime && !box_layer(box, runtime) && !has_suffix(runtime, TWINS_ENDING))
			return fail(
				err,
				"%s: there is no layer '%s'\n"
				"name the layer that holds these programs' loader and libraries",
				layer_where(layer, "runtime"), runtime);
	}
	return 0;
}

static int load_found(const char *file, bool renews_lock, struct box *box, struct error *err)
{
	*box = (struct box){0};
	if (!path_below(path_absolute(file), path_folder(file)))
		return fail(err,
			    "%s is a link that leads out of its folder\n"
			    "if you trust it, name it with --box",
			    file);
	name_by_file(box, file);
	return load(box, path_folder(file), renews_lock, err);
}

int box_load_found(const char *file, struct box *box, struct error *err)
{
	return load_found(file, false, box, err) < 0 ? -1 : check_whole(box, err);
}

static int load_chosen(const struct box_choice *choice, struct box *box, struct error *err)
{
	const char *variable = getenv("CROSSBOX_BOX");
	struct setting name = {.value = choice->root ? "emulator" : choice->name};

	if (!name.value && variable && *variable)
		name.value = variable;

	const char *found = name.value ? NULL : box_find_file();

	if (found)
		return load_found(found, choice->renews_lock, box, err);
	*box = (struct box){0};
	if (!name.value || equal(name.value, "default"))
		name.value = DEFAULT_BOX;
	if (box_is_shipped(name.value))
		*box = (struct box){name.value,
				    .lock = store_path(format(STORE_LOCKS "/%s.lock", name.value)),
				    .is_shipped = true};
	else if (locate_file(&name, box, err) < 0)
		return -1;
	return load(box, NULL, choice->renews_lock, err);
}

int box_load(const struct box_choice *choice, struct box *box, struct error *err)
{
	if (choice->root && choice->name)
		return fail(err, "--root and --box both choose the root\ngive one of them");
	if (load_chosen(choice, box, err) < 0)
		return -1;
	if (choice->root && (root_arch(choice->root, &box->arch, err) < 0 ||
			     add_folder(box, path_absolute(choice->root), "/", err) < 0))
		return -1;

	struct setting with = {.key = "with", .value = text_join(&choice->with, " ")};

	if (choice->with.count && !setting_words(&with).count)
		return fail(err, "--with lacks a value\nwrite --with NAME");
	if (choice->with.count &&
	    (key_check(SECTION_BOX, &with, err) < 0 || add_with(box, &with, err) < 0))
		return -1;
	for (size_t i = 0; i + 1 < choice->layers.count; i += 2)
		if (add_folder(box, path_absolute(choice->layers.items[i]),
			       choice->layers.items[i + 1], err) < 0)
			return -1;
	return check_whole(box, err);
}
