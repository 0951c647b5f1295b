/* Alpine packages, chosen from a signed APKINDEX. */
#include "sources/apk/apk.h"
#include "fetch/fetch.h"
#include "sources/source.h"
#include "unpack/edit.h"

static int find_index(struct reader *reader, void *text, struct error *err)
{
	return equal(reader->path, "APKINDEX") ? reader_text(reader, text, NULL, err) : 0;
}

static int read_index(struct task *task, const char *repository, struct list *apks,
		      struct error *err)
{
	const char *url = path_join(repository, "APKINDEX.tar.gz");
	const struct setting *keyring = task_setting(task, "keyring");
	struct pinned_file file = {0};
	char *text = "";

	if (download_unpinned(task, url, &file, err) < 0)
		return -1;

	AUTO_SEGMENTS index;

	if (segments_open(&index, download_path(file.sha256), url_public(url), err) < 0 ||
	    apk_check_index(&index, setting_path(keyring), keyring->confined_to, err) < 0 ||
	    reader_each(&index.parts[1], find_index, &text, err) < 0)
		return -1;
	apk_index_parse(text, repository, apks);
	return 0;
}

/* Without a suite, the mirror is the repository itself. */
static struct list repositories(const struct layer *layer, const char *mirror)
{
	const char *suite = layer_text(layer, "suite");
	struct list components = layer_words(layer, "components"), urls = {0};

	if (!components.count)
		list_add(&components, suite ? "main" : "");
	LIST_EACH (const char, component, components)
		list_add(&urls,
			 path_join(path_join(path_join(mirror, suite ? suite : ""), component),
				   layer->arch->name));
	return urls;
}

/* The index has no SHA-256 of a whole package, so it is fetched to learn that. */
static int pin_package(struct task *task, const struct apk *apk, struct error *err)
{
	struct pinned_file file = {.name = format("%s-%s.apk", apk->name, apk->version),
				   .package = apk->name,
				   .version = apk->version};

	file.url = path_join(apk->repository, file.name);
	if (download_unpinned(task, file.url, &file, err) < 0)
		return -1;

	AUTO_SEGMENTS package;

	if (segments_open(&package, download_path(file.sha256), file.name, err) < 0 ||
	    apk_check_package(&package, apk->checksum, err) < 0)
		return -1;
	return task_pin(task, task_mirror(task), file, err);
}

static int resolve(struct task *task, struct error *err)
{
	struct list packages = layer_words(task->layer, "packages"), apks = {0};
	const char *mirror = task_mirror(task);

	if (!mirror)
		return fail(
			err,
			"%s: layer '%s' has no mirror\nadd a line 'mirror = URL' to it, or set %s",
			layer_where(task->layer, NULL), task->layer->name,
			task->source->mirror_variable);
	LIST_EACH (const char, url, repositories(task->layer, mirror))
		if (read_index(task, url, &apks, err) < 0)
			return -1;
	if (apk_choose(&apks, &packages, layer_flag(task->layer, "depends", true),
		       layer_where(task->layer, "packages"), err) < 0)
		return err->code = ENOPKG, -1;
	LIST_EACH (const struct apk, apk, apks)
		if (apk->is_chosen && pin_package(task, apk, err) < 0)
			return -1;
	task_sort_files(task);
	return 0;
}

/* Only the data segment: nothing vouches for what else the signature segment holds. */
static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		AUTO_SEGMENTS package;

		unpacker->package = file->package;
		unpacker->version = file->version;
		if (segments_open(&package, download_path(file->sha256), file->name, err) < 0 ||
		    unpack_archive(unpacker, &package.parts[package.count - 1], err) < 0)
			return -1;
		unpacker->progress->done += file->size;
	}
	return 0;
}

/* BusyBox's install script would link each of its tools that no package has. */
static int configure(const struct task *task, int root, struct error *err)
{
	const struct editor tree = {.root = root, .place = task->layer->mount, .what = "BusyBox"};
	const char *text = edit_read(&tree, "etc/busybox-paths.d/busybox");

	LIST_EACH (const char, tool, text_split(text, "\n"))
		if (!edit_exists(&tree, tool) && edit_link(&tree, tool, "bin/busybox", err) < 0)
			return -1;
	return 0;
}

const struct source source_apk = {
	.name = "apk",
	.resolve = resolve,
	.unpack = unpack,
	.configure = configure,
	.mirror_variable = "CROSSBOX_ALPINE_MIRROR",
	.is_system = true,
};
