/* NVIDIA's redistributable archives, chosen from the manifest of a release. */
#include "base/json.h"
#include "fetch/fetch.h"
#include "sources/source.h"

#define NVIDIA_MIRROR "https://developer.download.nvidia.com/compute/cuda/redist"

/* Only for choosing files: a lock that was made with another mirror goes on using that. */
static const char *mirror_of(const struct task *task)
{
	return task_mirror(task) ? task_mirror(task) : NVIDIA_MIRROR;
}

/* Where a component has a build for each major version of CUDA, NAME:cuda12 names one. */
static const json_t *choose_variant(const json_t *build, const char *variant, struct list *offered)
{
	const char *name;
	json_t *value;

	if (json_text(build, "relative_path"))
		return variant ? NULL : build;
	json_object_foreach ((json_t *)build, name, value)
		list_add(offered, format("%s", name));
	if (!variant && offered->count == 1)
		variant = offered->items[0];
	return variant ? json_object_get(build, variant) : NULL;
}

/* "linux-aarch64" is for Jetson, and no stand-in for a server's build. */
static const char *platform_of(const struct arch *arch)
{
	return format("linux-%s", equal(arch->name, "aarch64") ? "sbsa" : arch->name);
}

static const char *release_of(const struct task *task)
{
	const char *own = layer_text(task->layer, "release");

	return own || !task_followed(task) ? own : release_of(task_followed(task));
}

static struct list component_names(json_t *manifest)
{
	struct list names = {0};
	const char *name;
	json_t *value;

	json_object_foreach (manifest, name, value)
		if (json_is_object(value))
			list_add(&names, format("%s", name));
	return names;
}

static int pin_build(struct task *task, const char *name, const json_t *component,
		     const json_t *build, struct error *err)
{
	const char *path = json_text(build, "relative_path"), *size = json_text(build, "size");
	struct pinned_file file = {
		.name = url_file_name(path),
		.url = path_join(mirror_of(task), path),
		.sha256 = json_text(build, "sha256"),
		.package = name,
		.version = json_text(component, "version"),
	};

	if (!size || !parse_number(size, INT64_MAX, &file.size))
		file.size = 0;
	return task_pin(task, mirror_of(task), file, err);
}

static int pin_component(struct task *task, json_t *manifest, const char *word, struct error *err)
{
	const char *where = layer_where(task->layer, "packages");
	const char *release = release_of(task);
	const char *platform = platform_of(task->layer->arch);
	struct list parts = text_split(word, ":"), names = component_names(manifest),
		    variants = {0};
	const char *name = parts.items[0];
	const json_t *component = json_object_get(manifest, name);
	const json_t *builds = json_object_get(component, platform);

	if (!text_in(&names, name))
		return fail(err, "%s: release %s has no component '%s'\n%s", where, release, name,
			    text_suggest(name, &names));
	if (!builds && !(builds = json_object_get(component, "linux-all")))
		return fail(
			err,
			"%s: release %s has no '%s' for %s\nleave it out, or take another release",
			where, release, name, platform);

	const json_t *build = choose_variant(builds, parts.items[1], &variants);

	if (json_text(build, "relative_path"))
		return pin_build(task, name, component, build, err);
	return fail(err, "%s: '%s' names no single archive of release %s\nwrite %s%s%s", where,
		    word, release, name, variants.count ? ":" : "",
		    text_join(&variants, format(" or %s:", name)));
}

static int resolve(struct task *task, struct error *err)
{
	const char *release = release_of(task), *mirror = mirror_of(task);
	struct pinned_file file = {0};

	if (!release)
		return fail(
			err,
			"%s: layer '%s' follows one that has no 'release'\nadd a line 'release = ...' to it",
			layer_where(task->layer, "follows"), task->layer->name);

	const char *url = format("%s/redistrib_%s.json", mirror, release);

	if (download_unpinned(task, url, &file, err) < 0)
		return -1;

	json_auto_t *manifest = json_load_file(download_path(file.sha256), 0, NULL);

	if (!json_is_object(manifest))
		return fail(
			err,
			"%s is not a manifest\nthe mirror is the folder that holds redistrib_*.json",
			url_public(url));
	LIST_EACH (const char, word, layer_words(task->layer, "packages"))
		if (pin_component(task, manifest, word, err) < 0)
			return -1;
	return 0;
}

/* Each archive has one top folder, and a LICENSE of its own in it. */
static const char *without_top(struct unpacker *unpacker, const char *path)
{
	path = path_after_pattern(path, "*");
	if (equal(path, "LICENSE") && unpacker->package)
		return format("licenses/%s/LICENSE", unpacker->package);
	return path;
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	unpacker->rename = without_top;
	return unpack_downloads(task, unpacker, err);
}

const struct source source_redist = {
	.name = "redist",
	.resolve = resolve,
	.unpack = unpack,
	.mirror_variable = "CROSSBOX_REDIST_MIRROR",
};
