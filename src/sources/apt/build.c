/* What a command installs, run in another box on the upstream source of Debian packages. */
#include "box/shipped.h"
#include "sources/apt/apt.h"

#define DESTINATION ".crossbox-destdir"
enum { LOG_LINES = 12 };

static bool is_upstream(const struct task *task, const struct pinned_file *file)
{
	if (layer_flag(task->layer, "whole", false))
		return true;
	return text_matches(file->name, "*.tar.*") &&
	       !text_matches(file->name, "*.asc|*.debian.tar.*|*.orig-*.tar.*");
}

static int resolve(struct task *task, struct error *err)
{
	struct apt_query query = {"deb-src", LIST_OF("--only-source", "source"),
				  .wants = is_upstream};

	list_append(&query.command, layer_words(task->layer, "packages"));
	return aptget_pin(task, &query, err);
}

static const char *without_top(struct unpacker *unpacker, const char *path)
{
	(void)unpacker;
	return path_after_pattern(path, "*");
}

static const char *below_package(struct unpacker *unpacker, const char *path)
{
	return path_join(unpacker->package ? unpacker->package : "source",
			 without_top(unpacker, path));
}

static int copy_files(const struct task *task, int folder, struct error *err)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const char *path = download_path(file->sha256);
		struct tree_entry entry = {.dir = AT_FDCWD, .name = path, .path = path};

		if (stat(path, &entry.status) < 0)
			return fail_errno(err, "cannot read %s", path);
		if (tree_copy_entry(&entry, folder, file->name, err) < 0)
			return -1;
	}
	return 0;
}

/* What is built of a whole source package is of that package's version. */
static void take_origin(const struct task *task, struct unpacker *unpacker)
{
	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		const char *text = has_suffix(file->name, ".dsc")
					   ? file_read_text(download_path(file->sha256), 1 << 20)
					   : NULL;

		if (text) {
			unpacker->package = control_field(text, "Source");
			unpacker->version = control_field(text, "Version");
		}
	}
}

static int unpack_source(struct task *task, const char *folder, struct error *err)
{
	AUTO_UNPACKER unpacker;

	if (unpacker_open(&unpacker, folder, err) < 0)
		return -1;
	unpacker.rename = task->pin.files.count == 1 ? without_top : below_package;
	if ((layer_flag(task->layer, "whole", false) ? copy_files(task, unpacker.root, err)
						     : unpack_downloads(task, &unpacker, err)) < 0)
		return -1;
	if (mkdirat(unpacker.root, DESTINATION, 0755) < 0)
		return fail_errno(err, "cannot make " DESTINATION " in %s", folder);
	return 0;
}

static int run_recipe(const struct task *task, const char *source, struct error *err)
{
	const char *log = format("%s/%s.log", store_path(STORE_LOGS), task->id);
	const char *builder = layer_text(task->layer, "builder");
	const char *box = box_is_shipped(builder) ? builder : layer_path(task->layer, "builder");
	char *output;
	struct process process = {.argv = LIST_OF(installed_runner(), "run", "--box", box),
				  .folder = source,
				  .output = &output,
				  .errors = &output};

	if (task->store->offline)
		list_add(&process.argv, "--offline");
	LIST_ADD(&process.argv, "--env", format("DESTDIR=%s/" DESTINATION, source), "--env",
		 format("SOURCE_DATE_EPOCH=%d", STORE_EPOCH), "--", "/bin/sh", "-c",
		 layer_text(task->layer, "run"));
	LIST_ADD(&process.env, format("CROSSBOX_STORE=%s", store_folder()), "MAKEFLAGS=");
	progress_clear(task->progress);
	if (task->store->is_for_claims)
		notice("building the twins of %s from its source, which may take half an hour",
		       layer_text(task->layer, "packages"));
	else
		notice("building layer '%s' in the box %s", task->layer->name, builder);

	int status = process_run(&process, err);

	if (status < 0)
		return -1;
	if (file_write(AT_FDCWD, log, output, 0644) < 0)
		return fail_errno(err, "cannot write %s", log);
	if (status == 0)
		return 0;
	return fail(err, "%s: the build of layer '%s' ended with status %d\n%s\nits log is %s",
		    layer_where(task->layer, "run"), task->layer->name, status,
		    last_lines(output, LOG_LINES), log);
}

static int unpack(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const char *folder;
	struct stat status;

	if (store_scratch(task->store, &folder, err) < 0 || unpack_source(task, folder, err) < 0 ||
	    run_recipe(task, path_join(folder, LAYER_TREE), err) < 0)
		return -1;

	/* The build could have put a link to the host's files in its place. */
	const char *made = path_join(folder, LAYER_TREE "/" DESTINATION);

	take_origin(task, unpacker);
	if (lstat(made, &status) == 0 && S_ISDIR(status.st_mode) &&
	    unpack_folder(unpacker, made, err) < 0)
		return -1;
	if (unpacker->taken)
		return 0;
	return fail(err, "%s: the build of layer '%s' installed nothing\nhave it fill $DESTDIR",
		    layer_where(task->layer, "run"), task->layer->name);
}

const struct source source_build = {
	.name = "build",
	.resolve = resolve,
	.unpack = unpack,
	.basis = debian_archive_digest,
	.setting = debian_setting,
	.prepare_transfer = host_apt_prepare_transfer,
	.mirror_variable = DEBIAN_MIRROR_VARIABLE,
};
