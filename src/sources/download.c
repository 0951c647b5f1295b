#include "base/digest.h"
#include "fetch/fetch.h"
#include "sources/source.h"

const char *download_path(const char *sha256)
{
	return path_join(store_path(STORE_DOWNLOADS), sha256);
}

bool download_is_there(const char *sha256)
{
	return equal(digest_of_file(AT_FDCWD, download_path(sha256)), sha256);
}

int download_allowed(const struct task *task, const char *url, struct error *err)
{
	if (!task->store->offline || (url && url_is_local(url)))
		return 0;
	return fail(err,
		    "layer '%s' of %s is not in the store %s, and --offline forbids fetching it\n"
		    "leave out --offline, or pull the box on another machine and copy its store",
		    task->layer->name, task->box->name, store_folder());
}

void wrong_checksum(const char *what, const char *expected, const char *actual, struct error *err)
{
	error_set(err, 0, "wrong checksum for %s\nexpected %s\nfound    %s", what, expected,
		  actual);
}

/* The file's place below `mirror`, if the lock has it below the mirror of `pin`; else NULL. */
static const char *url_moved(const struct pinned_file *file, const struct pin *pin,
			     const char *mirror)
{
	const char *below = file->url;
	const char *beside =
		below && pin->mirror ? path_below(below, security_archive(pin->mirror)) : NULL;

	if (beside && mirror && !path_below(below, pin->mirror))
		return path_join(security_archive(mirror), beside);
	if (below && strstr(below, "://"))
		below = pin->mirror ? path_below(below, pin->mirror) : NULL;
	return below && mirror ? path_join(mirror, below) : NULL;
}

/* The mirror that is set now takes the place of the one that the lock was made with. */
static const char *url_of(const struct task *task, const struct pinned_file *file)
{
	const char *mirror = task_mirror(task), *moved = url_moved(file, &task->pin, mirror);

	if (layer_text(task->layer, "url") || !file->url)
		return layer_text(task->layer, "url");
	if (moved || !strstr(file->url, "://"))
		return moved;
	return url_borrow(file->url, mirror);
}

/* A layer's `mirror` outranks the variable, and a change to it would pin the layer anew. So a file
 * that has left it is looked for at the variable's. It may also have come from a lower layer's. */
static const char *url_in_archive(const struct task *task, const struct pinned_file *file)
{
	const char *variable = task->source->mirror_variable;
	const char *archive = variable ? url_trim(getenv(variable)) : NULL;
	const char *url = url_moved(file, &task->pin, archive);

	LIST_EACH (const struct task, other, *task->tasks)
		if (!url && other->source == task->source)
			url = url_moved(file, &other->pin, archive);
	return url;
}

static int fetch(struct task *task, struct transfer *transfer, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

	if (fd < 0)
		return fail_errno(err, "cannot write %s", path);
	if (!transfer->most && unpack_most_bytes(&transfer->most, err) < 0)
		return -1;
	transfer->fd = fd;
	transfer->progress = task->progress;
	if (task->source->prepare_transfer)
		task->source->prepare_transfer(task, transfer);
	if (transfer_run(&task->store->connections, transfer, err) == 0)
		return 0;
	/* What arrived is kept for the next try, unless it fills the disk. */
	if (err->code || lseek(fd, 0, SEEK_END) == 0)
		unlink(path);
	return -1;
}

static int advise_gone(const struct task *task, struct error *err)
{
	const char *variable = task->source->mirror_variable;

	if (layer_text(task->layer, "url"))
		return advise(err, "correct the url at %s", layer_where(task->layer, "url"));
	error_add_line(
		err,
		"the file has left the mirror; run `crossbox lock %s` to pin what it has now, and try again",
		text_quote(task->box->name));
	if (variable)
		error_add_line(
			err,
			"or, to keep these versions, set %s to a snapshot of the mirror from when the lock was made",
			variable);
	return -1;
}

static int fetch_checked(struct task *task, const struct pinned_file *file, const char *url,
			 struct error *err)
{
	const char *place = download_path(file->sha256), *part = format("%s.part", place);
	struct transfer transfer = {.url = url, .most = file->size};
	bool resumes = path_exists(part);

	if (fetch(task, &transfer, part, err) < 0) {
		if (!transfer.is_gone)
			return -1;

		const char *archived = url_in_archive(task, file);

		if (!archived || equal(archived, url) ||
		    download_allowed(task, archived, IGNORED) < 0)
			return advise_gone(task, err);
		return fetch_checked(task, file, archived, err);
	}

	const char *actual =
		transfer.is_too_long ? "a longer file" : digest_of_file(AT_FDCWD, part);

	if (equal(actual, file->sha256))
		return rename(part, place) < 0 ? fail_errno(err, "cannot write %s", place) : 0;
	if (!actual || unlink(part) < 0)
		return fail_errno(err, "cannot read %s", part);
	if (resumes)
		return fetch_checked(task, file, url, err);
	wrong_checksum(url_shown(url), file->sha256, actual, err);
	if (layer_text(task->layer, "sha256"))
		return advise(err, "if you trust the new file, change 'sha256' at %s",
			      layer_where(task->layer, "sha256"));
	return advise(err,
		      "try again or use another mirror; if the file was changed on purpose, "
		      "run `crossbox lock %s`",
		      text_quote(task->box->name));
}

static int measure(struct pinned_file *file, struct error *err)
{
	struct stat status;

	if (stat(download_path(file->sha256), &status) < 0)
		return fail_errno(err, "cannot read %s", download_path(file->sha256));
	file->size = (uint64_t)status.st_size;
	return 0;
}

int download_pinned(struct task *task, struct pinned_file *file, struct error *err)
{
	AUTO_CLOSE int guard = store_guard(task->store, file->sha256, NULL, err);
	const char *url = url_of(task, file);

	if (guard < 0)
		return -1;
	if (download_is_there(file->sha256))
		return measure(file, err);
	if (!url)
		return fail(err,
			    "%s does not say where %s comes from\n"
			    "set the mirror that it was made with, or run `crossbox lock %s`",
			    task->box->lock, file->name, text_quote(task->box->name));
	if (download_allowed(task, url, err) < 0 || fetch_checked(task, file, url, err) < 0)
		return -1;
	return measure(file, err);
}

int download_adopt(const char *path, struct pinned_file *file, struct error *err)
{
	file->sha256 = digest_of_file(AT_FDCWD, path);
	if (!file->sha256 || rename(path, download_path(file->sha256)) < 0)
		return fail_errno(err, "cannot keep %s", path);
	return measure(file, err);
}

int download_unpinned(struct task *task, const char *url, struct pinned_file *file,
		      struct error *err)
{
	struct transfer transfer = {.url = url};
	const char *folder;

	if (download_allowed(task, url, err) < 0 || store_scratch(task->store, &folder, err) < 0)
		return -1;

	const char *path = path_join(folder, "download");

	if (fetch(task, &transfer, path, err) < 0) {
		if (!transfer.is_gone)
			return -1;
		err->code = ENOMEDIUM;
		return advise(err, "check the settings of layer '%s' at %s", task->layer->name,
			      layer_where(task->layer, NULL));
	}
	if (transfer.is_too_long)
		return fail(err,
			    "%s is larger than %s\nif that is right, raise " MOST_BYTES_VARIABLE,
			    url_shown(url), format_size(transfer.most));
	return download_adopt(path, file, err);
}

int unpack_download(struct unpacker *unpacker, const struct pinned_file *file, struct error *err)
{
	const struct archive_file archive = {.path = download_path(file->sha256),
					     .name = file->name};

	if (file->package) {
		unpacker->package = file->package;
		unpacker->version = file->version;
	}
	if (unpack_archive(unpacker, &archive, err) < 0)
		return -1;
	if (unpacker->progress)
		unpacker->progress->done += file->size;
	return 0;
}

int unpack_downloads(struct task *task, struct unpacker *unpacker, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files)
		if (unpack_download(unpacker, file, err) < 0)
			return -1;
	return 0;
}
