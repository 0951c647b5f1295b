/* RPM packages, chosen by libsolv, which data/rpm-solve.py calls. A key signs repomd.xml, which has
 * the checksum of the list of packages, which has theirs. */
#include "base/json.h"
#include "fetch/fetch.h"
#include "sources/apt/apt.h"

static const struct client solver = {
	.name = "libsolv",
	.package = "the whole of crossbox",
	.remedy = "check the names and versions, and the layer's components",
	.lacks = "*nothing provides*",
};

static const struct client verifier = {
	.name = "gpgv",
	.package = "the whole of crossbox",
	.remedy = "check that the layer's 'keyring' is the repository's key",
};

static const char *client_box(const struct task *task)
{
	(void)task;
	return "rpm-host";
}

static int check_signature(struct task *task, const char *url, const struct pinned_file *file,
			   struct error *err)
{
	struct process process = {.argv = host_box_command(task->client_root, "gpgv")};
	struct pinned_file signature = {0};
	const char *folder;
	char *output;

	if (download_unpinned(task, format("%s.asc", url), &signature, err) < 0 ||
	    store_scratch(task->store, &folder, err) < 0 ||
	    keyring_copy(task, layer_path(task->layer, "keyring"), path_join(folder, "keys.gpg"),
			 err) < 0)
		return -1;
	process.folder = folder;
	LIST_ADD(&process.argv, "--homedir", ".", "--keyring", "./keys.gpg",
		 download_path(signature.sha256), download_path(file->sha256));
	return client_run(task, &verifier, process, &output, err);
}

/* What follows `start` in `text`, up to the next mark. */
static const char *value_after(const char *text, const char *start)
{
	const char *at = text ? strstr(text, start) : NULL;

	return at ? text_before(at + strlen(start), "<\"") : NULL;
}

static int fetch_list(struct task *task, const char *repository, json_t *lists, struct error *err)
{
	const char *url = path_join(repository, "repodata/repomd.xml");
	struct pinned_file index = {0}, list = {0};

	if (download_unpinned(task, url, &index, err) < 0 ||
	    check_signature(task, url, &index, err) < 0)
		return -1;

	const char *text = file_read_text(download_path(index.sha256), 1 << 24);
	const char *record = text ? strstr(text, "<data type=\"primary\">") : NULL;
	const char *end = record ? strstr(record, "</data>") : NULL;

	record = end ? text_copy(record, (size_t)(end - record)) : NULL;

	const char *place = value_after(record, "<location href=\""),
		   *sha256 = value_after(record, "<checksum type=\"sha256\">");

	if (!place || !sha256)
		return fail(err, "%s names no list of packages with a SHA-256\ntake another mirror",
			    url_shown(url));
	if (!download_is_there(sha256) &&
	    download_unpinned(task, path_join(repository, place), &list, err) < 0)
		return -1;
	if (list.sha256 && !equal(list.sha256, sha256)) {
		wrong_checksum(place, sha256, list.sha256, err);
		return advise(err, "try again or use another mirror");
	}
	json_array_append_new(lists, json_pack("[oo]", json_any_text(download_path(sha256)),
					       json_any_text(place)));
	return 0;
}

/* Without components, the mirror is the repository itself. */
static struct list repositories_of(const struct task *task)
{
	struct list urls = {0};

	LIST_EACH (const char, component, layer_words(task->layer, "components"))
		list_add(&urls, format("%s/%s/%s/os", task_mirror(task), component,
				       task->layer->arch->machine));
	return urls.count ? urls : LIST_OF(task_mirror(task));
}

static int pin_package(struct task *task, const struct list *repositories, const json_t *item,
		       struct error *err)
{
	const char *repository =
		repositories->items[json_integer_value(json_object_get(item, "repository"))];
	const char *url = path_join(repository, json_text(item, "location"));

	return task_pin(
		task, task_mirror(task),
		(struct pinned_file){url_file_name(url), json_text(item, "sha256"), url,
				     json_text(item, "name"), json_text(item, "version"),
				     (uint64_t)json_integer_value(json_object_get(item, "size"))},
		err);
}

static int resolve(struct task *task, struct error *err)
{
	struct list repositories = repositories_of(task),
		    words = layer_words(task->layer, "packages");
	struct process process = {.argv = host_box_command(task->client_root, "python3")};
	json_auto_t *lists = json_array();
	char *output;

	LIST_EACH (const char, repository, repositories)
		if (fetch_list(task, repository, lists, err) < 0)
			return -1;

	json_auto_t *request = json_pack(
		"{sO so ss sb}", "lists", lists, "packages", json_any_texts(&words), "machine",
		task->layer->arch->machine, "depends", layer_flag(task->layer, "depends", true));

	LIST_ADD(&process.argv, "-I", "-B", installed_data("rpm-solve.py"),
		 path_join(task->client_root, "usr/lib/python3/dist-packages"),
		 json_format(request, 0));
	if (client_run(task, &solver, process, &output, err) < 0)
		return -1;

	json_auto_t *items = json_loads(output, 0, NULL);

	for (size_t i = 0; i < json_array_size(items); i++)
		if (pin_package(task, &repositories, json_array_get(items, i), err) < 0)
			return -1;
	return 0;
}

const struct source source_rpm = {
	.name = "rpm",
	.resolve = resolve,
	.unpack = unpack_downloads,
	.client_box = client_box,
	.is_system = true,
};
