/* One archive, from a local file or a URL. */
#include "base/digest.h"
#include "fetch/fetch.h"
#include "sources/source.h"

static int resolve_path(struct task *task, const char *path, struct error *err)
{
	const char *expected = layer_text(task->layer, "sha256");
	struct pinned_file file = {.name = path_base(layer_text(task->layer, "path"))};
	struct stat status = {0};

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return fail(err, "%s: %s is not a file\nfor a folder, write 'source = dir'",
			    layer_where(task->layer, "path"), path);
	file.sha256 = digest_of_file(AT_FDCWD, path);
	if (!file.sha256)
		return fail_errno(err,
				  "%s: cannot read %s\ncorrect the path or the file's permissions",
				  layer_where(task->layer, "path"), path);
	if (expected && !equal(expected, file.sha256)) {
		wrong_checksum(path, expected, file.sha256, err);
		return advise(err, "restore the file, or if you trust it, change 'sha256' at %s",
			      layer_where(task->layer, "sha256"));
	}
	file.size = (uint64_t)status.st_size;
	return task_pin(task, NULL, file, err);
}

static int resolve(struct task *task, struct error *err)
{
	const char *url = layer_text(task->layer, "url");

	if (!url)
		return resolve_path(task, layer_path(task->layer, "path"), err);

	struct pinned_file file = {
		.name = *url_file_name(url) ? url_file_name(url) : task->layer->name,
		.url = url_is_local(url) ? NULL : url_shown(url),
		.sha256 = layer_text(task->layer, "sha256"),
	};

	if ((file.sha256 ? download_pinned(task, &file, err)
			 : download_unpinned(task, url, &file, err)) < 0)
		return -1;
	return task_pin(task, NULL, file, err);
}

static int fetch(struct task *task, struct pinned_file *file, struct error *err)
{
	const char *expected = layer_text(task->layer, "sha256");

	if (expected && !equal(expected, file->sha256)) {
		wrong_checksum(format("%s in %s", file->name, task->box->lock), expected,
			       file->sha256, err);
		return advise(err, "the lock contradicts the box file; run `crossbox lock`");
	}
	return layer_text(task->layer, "path") ? 0 : download_pinned(task, file, err);
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const char *path = layer_path(task->layer, "path");

	if (!path)
		return unpack_downloads(task, unpacker, err);
	return unpack_archive(unpacker, &(struct archive_file){.path = path, .name = path}, err);
}

const struct source source_tar = {
	.name = "tar",
	.resolve = resolve,
	.fetch = fetch,
	.unpack = unpack,
};
