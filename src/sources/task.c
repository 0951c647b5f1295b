#include "sources/source.h"

#include <jansson.h>

#include "base/digest.h"
#include "fetch/fetch.h"

const struct setting *task_setting(const struct task *task, const char *key)
{
	return task->source->setting ? task->source->setting(task, key)
				     : setting_find(&task->layer->settings, key);
}

const struct task *task_followed(const struct task *task)
{
	LIST_EACH (const struct task, other, *task->tasks)
		if (equal(other->layer->name, layer_text(task->layer, "follows")))
			return other;
	return NULL;
}

bool task_shares_root(const struct task *task, const struct task *other)
{
	return other->source == task->source && !task->layer->is_private &&
	       !other->layer->is_private && equal(task->layer->mount, other->layer->mount);
}

const char *package_plain_name(const char *package)
{
	return text_replace(text_replace(lower_case(package), "_", "-"), ".", "-");
}

const struct pinned_file *task_followed_file(const struct task *task, const char *package)
{
	const struct task *followed = task_followed(task);

	if (followed && followed->source == task->source)
		LIST_EACH (const struct pinned_file, file, followed->pin.files)
			if (file->package &&
			    equal(package_plain_name(file->package), package_plain_name(package)))
				return file;
	return NULL;
}

const char *task_mirror(const struct task *task)
{
	const struct setting *mirror = task_setting(task, "mirror");
	const char *variable = task->source->mirror_variable;

	if (mirror)
		return url_trim(mirror->value);
	return variable ? url_trim(getenv(variable)) : NULL;
}

/* apt writes file:/ where others write file:/// */
static const char *local_path(const char *url)
{
	return path_clean(url_decode(url + strlen("file:")));
}

static const char *relative_url(const char *url, const char *mirror)
{
	const char *below = mirror && url_is_local(mirror)
				    ? path_below(local_path(url), local_path(mirror))
				    : NULL;

	return below ? text_replace(text_replace(below, "%", "%25"), " ", "%20") : url;
}

static bool is_plain_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '/')
			return false;
	return *name && !equal(name, ".") && !equal(name, "..") && strlen(name) < 256;
}

const char *pinned_file_fault(const struct pinned_file *file)
{
	const char *const names[] = {file->name, file->package, file->version};

	if (!file->name)
		return "a file has no name";
	TABLE_EACH (name, names)
		if (*name && !is_plain_name(*name))
			return format("'%s' is not a plain name", *name);
	if (!is_sha256(file->sha256))
		return format("%s has no SHA-256", file->name);
	if (file->url && !url_is_safe(file->url))
		return format("'%s' is not a plain http or https URL", url_public(file->url));
	return NULL;
}

int task_pin(struct task *task, const char *mirror, struct pinned_file file, struct error *err)
{
	json_auto_t *as_unicode = json_string(file.name);

	if (file.url)
		file.url = url_is_local(file.url) ? relative_url(file.url, mirror)
						  : url_public(file.url);
	if (mirror && !url_is_local(mirror))
		task->pin.mirror = url_public(mirror);

	const char *fault = as_unicode ? pinned_file_fault(&file) : "a file's name is not UTF-8";

	if (fault)
		return fail(err,
			    "%s: layer '%s' cannot be pinned: %s\n"
			    "take it from a source that other machines can reach and check",
			    layer_where(task->layer, NULL), task->layer->name, fault);
	list_add(&task->pin.files, COPY(&file));
	return 0;
}

static int compare_files(const void *a, const void *b)
{
	return strcmp((*(struct pinned_file *const *)a)->name,
		      (*(struct pinned_file *const *)b)->name);
}

void task_sort_files(struct task *task)
{
	list_sort(&task->pin.files, compare_files);
}

const char *task_path(const struct task *task, const char *below)
{
	return path_join(path_join(store_path(STORE_LAYERS), task->id), below);
}

const char *security_archive(const char *mirror)
{
	if (!text_matches(mirror, "*/debian|*/debian/"))
		return mirror;
	return format("%.*s-security", (int)(strlen(mirror) - has_suffix(mirror, "/")), mirror);
}
