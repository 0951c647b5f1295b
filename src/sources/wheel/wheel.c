/* Python wheels, chosen by pip. */
#include "sources/wheel/wheel.h"

#include "fetch/fetch.h"

static int pin_wheel(struct task *task, const json_t *item, struct error *err)
{
	const json_t *metadata = json_object_get(item, "metadata");
	const json_t *download = json_object_get(item, "download_info");
	const char *hash = json_text(json_object_get(download, "archive_info"), "hash");
	const char *url = json_text(download, "url");
	struct pinned_file file = {
		.name = url_file_name(url ? url : ""),
		.url = url,
		.sha256 = hash ? after_prefix(hash, "sha256=") : NULL,
		.package = json_text(metadata, "name"),
		.version = json_text(metadata, "version"),
	};

	if (url && !file.sha256 && download_unpinned(task, url, &file, err) < 0)
		return -1;
	if (task_pin(task, task_mirror(task), file, err) < 0)
		return -1;
	/* pip's report has no sizes. */
	return download_pinned(task, task->pin.files.items[task->pin.files.count - 1], err);
}

struct extras {
	struct list requirements;
	struct list owners; /* NAME==VERSION of each wheel that names some */
};

static int pin_all(struct task *task, const struct list *requirements, struct extras *more,
		   struct error *err)
{
	struct list named = {0};
	char *output;

	if (pip_resolve(task, requirements, &output, err) < 0)
		return -1;

	json_auto_t *report = json_loads(output, 0, NULL);
	const json_t *items = json_object_get(report, "install");

	if (!json_array_size(items))
		return fail(err, "pip's report on layer '%s' names no wheel\ninstall a newer pip",
			    task->layer->name);
	LIST_EACH (const char, requirement, *requirements)
		list_add(&named, requirement_name(requirement));
	for (size_t i = 0; i < json_array_size(items); i++) {
		json_t *item = json_array_get(items, i);

		extras_note_requested(item, requirements);
		if (extras_check(task, item, err) < 0 || pin_wheel(task, item, err) < 0)
			return -1;

		const struct pinned_file *file = task->pin.files.items[task->pin.files.count - 1];
		size_t before = more->requirements.count;

		extras_add_requirements(item, &named, &more->requirements);
		if (more->requirements.count > before)
			list_add(&more->owners, format("%s==%s", file->package, file->version));
	}
	return 0;
}

static const char *as_followed(const struct task *task, const char *requirement)
{
	const struct pinned_file *file = task_followed_file(task, requirement_name(requirement));

	if (!file || !file->version || strpbrk(requirement, "=<>"))
		return requirement;
	return format("%s==%s", requirement, file->version);
}

/* pip's --no-deps leaves out the extras too. Sets `incomplete` if only they fail. */
static int pin_with_extras(struct task *task, const struct list *requirements,
			   struct list *incomplete, struct error *err)
{
	struct extras more = {0};

	task->pin.files = *incomplete = (struct list){0};
	if (pin_all(task, requirements, &more, err) < 0)
		return -1;
	if (!more.requirements.count || layer_flag(task->layer, "depends", true) ||
	    pin_all(task, &more.requirements, &(struct extras){0}, err) == 0)
		return 0;
	*incomplete = more.owners;
	return -1;
}

/* An extra may name a wheel that was withdrawn, or that a mirror lacks as yet. With dependencies,
 * pip itself then goes back to an earlier version of what has the extra. */
static int pin_earlier(struct task *task, struct list *requirements, struct list incomplete)
{
	enum { MOST_TRIES = 3 };
	struct list passed = {0};

	for (int tries = 0; tries < MOST_TRIES && incomplete.count; tries++) {
		list_append(&passed, incomplete);
		LIST_EACH (const char, owner, incomplete)
			list_add(requirements, text_replace(owner, "==", "!="));
		if (pin_with_extras(task, requirements, &incomplete, IGNORED) == 0) {
			notice("layer '%s' takes an earlier version than %s, whose extras cannot all be had\n"
			       "`crossbox lock` tries that again",
			       task->layer->name, text_join(&passed, " and "));
			return 0;
		}
	}
	return -1;
}

static int resolve(struct task *task, struct error *err)
{
	struct list words = layer_words(task->layer, "packages"), requirements = {0}, incomplete;

	LIST_EACH (const char, word, words)
		list_add(&requirements, as_followed(task, word));
	if (pin_with_extras(task, &requirements, &incomplete, err) < 0 &&
	    pin_earlier(task, &requirements, incomplete) < 0)
		return -1;
	task_sort_files(task);
	return 0;
}

/* As `pip install --target` lays a wheel out. */
static const char *as_installed(struct unpacker *unpacker, const char *path)
{
	const char *script = path_after_pattern(path, "*.data/scripts");

	(void)unpacker;
	if (script)
		return *script ? path_join("bin", script) : NULL;
	return path_after_pattern(path, "*.data") ? path_after_pattern(path, "*.data/*") : path;
}

static const char *as_toolkit(struct unpacker *unpacker, const char *path)
{
	const char *about = path_after_pattern(path, "*.dist-info");

	if (about && unpacker->package &&
	    text_matches(path_base(about), "[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*|EULA*") &&
	    !equal(about, "licenses"))
		return format("licenses/%s/%s", unpacker->package, path_base(about));
	return path_after_pattern(path, "nvidia/*");
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	unpacker->finds_programs = true;
	if (!layer_text(task->layer, "subdir"))
		unpacker->rename = equal(layer_text(task->layer, "layout"), "cuda") ? as_toolkit
										    : as_installed;
	return unpack_downloads(task, unpacker, err);
}

/* As pip does. An egg's folder lists no files, only its packages. */
static int uninstall(const struct editor *site, const char *about, struct error *err)
{
	bool is_egg = has_suffix(about, ".egg-info");
	const char *list = edit_read(site, path_join(about, is_egg ? "top_level.txt" : "RECORD"));

	if (edit_exists(site, path_join(about, "namespace_packages.txt")) && is_egg)
		list = NULL;
	LIST_EACH (const char, line, text_split(list, "\r\n"))
		if (!strchr("./,", *line) && edit_remove(site, text_before(line, ","), err) < 0)
			return -1;
	return edit_remove(site, about, err);
}

/* Two versions of a package in one folder would be a mixture of both. */
static int make_room(const struct task *task, const struct editor *site, struct error *err)
{
	LIST_EACH (const char, about, inroot_names(site->root, site->place))
		LIST_EACH (const struct pinned_file, file, task->pin.files)
			if (text_matches(about, "*.dist-info|*.egg-info") && file->package &&
			    equal(package_plain_name(text_before(about, "-")),
				  package_plain_name(file->package)) &&
			    uninstall(site, about, err) < 0)
				return -1;
	return 0;
}

const struct source source_wheel = {
	.name = "wheel",
	.resolve = resolve,
	.unpack = unpack,
	.prepare_transfer = pip_prepare_transfer,
	.make_room = make_room,
	.client_box = pip_client_box,
};
