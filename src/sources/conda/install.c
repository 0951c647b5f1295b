/* What `conda install` does with a package, but for running its scripts. */

#include "sources/conda/conda.h"

#include "base/digest.h"

#define RECIPE_FILES                                                                               \
	"info/recipe/*.sh|info/recipe/*.patch|info/recipe/*.diff|info/recipe/*/meta.yaml"
#define OLD_PLACEHOLDER "/opt/anaconda1anaconda2anaconda3"

struct package {
	const struct pinned_file *file;
	const char *prefix;
	const char *python; /* as in python3.13t; NULL if the prefix has none */
	const char *index, *paths, *link, *has_prefix; /* its files in info/, or NULL */
	bool is_for_any_python;
	struct list recipe; /* what note_recipe takes of it */
};

static const char *python_of(const struct task *task)
{
	struct list files = conda_lower_files(task);

	list_append(&files, task->pin.files);
	LIST_EACH (const struct pinned_file, file, files) {
		struct list parts = text_split(file->version, ".-");

		if (equal(file->package, "python") && parts.count > 1)
			return format("python%s.%s%s", (char *)parts.items[0],
				      (char *)parts.items[1],
				      text_matches(file->name, "*_cp3*t.conda") ? "t" : "");
	}
	return NULL;
}

/* Two builds of a version are of one source if they have the same archives, patches and scripts,
 * whatever flags the compiler was given. */
static int note_recipe(struct reader *reader, struct package *package, struct error *err)
{
	bool is_script = has_suffix(reader->path, ".sh"),
	     is_meta = has_suffix(reader->path, ".yaml");
	struct digest digest = digest_start();
	char *text;

	if (reader_text(reader, &text, NULL, err) < 0)
		return -1;
	LIST_EACH (const char, line, text_split(text, "\n"))
		if (is_meta ? text_matches(line, "*sha256*|*.patch*|*.diff*")
			    : !(is_script && text_matches(line, "*export *FLAGS=*")))
			digest_add_text(&digest, line);
	list_add(&package->recipe, format("%s %s", reader->path, digest_finish(&digest)));
	return 0;
}

static int keep_recipe(const struct unpacker *unpacker, struct package *package, struct error *err)
{
	const char *path = format("%s/" RECIPE_NOTE "%s", unpacker->folder, package->file->package);

	text_sort(&package->recipe);
	if (package->recipe.count &&
	    file_write(AT_FDCWD, path, store_name_for(&package->recipe), 0644) < 0)
		return fail_errno(err, "cannot write %s", path);
	return 0;
}

static int read_info(struct reader *reader, void *context, struct error *err)
{
	struct package *package = context;
	const struct {
		const char *path, **text;
	} wanted[] = {{"info/index.json", &package->index},
		      {"info/paths.json", &package->paths},
		      {"info/link.json", &package->link},
		      {"info/has_prefix", &package->has_prefix}};

	TABLE_EACH (row, wanted)
		if (equal(reader->path, row->path))
			return reader_text(reader, (char **)row->text, NULL, err);
	if (text_matches(reader->path, RECIPE_FILES))
		return note_recipe(reader, package, err);
	return 0;
}

static const char *installed_path(struct unpacker *unpacker, const char *path)
{
	const struct package *package = unpacker->context;
	const char *script = path_after_pattern(path, "python-scripts");

	if (path_after_pattern(path, "info"))
		return NULL;
	if (!package->is_for_any_python)
		return path;
	if (path_after_pattern(path, "site-packages"))
		return format("lib/%s/%s", package->python, path);
	return script ? path_join("bin", script) : path;
}

static int replace_in_binary(int fd, size_t size, const char *old, const char *new)
{
	char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return -1;
	prefix_replace_binary(data, size, old, new);

	int result = fd_write(fd, data, size);

	munmap(data, size);
	return result;
}

static int replace_in_text(int fd, size_t size, const char *old, const char *new)
{
	const char *data = fd_read(fd, size, &size);

	if (!data || lseek(fd, 0, SEEK_SET) < 0)
		return -1;
	data = prefix_replace_text(data, &size, old, new);
	return fd_write(fd, data, size) < 0 ? -1 : ftruncate(fd, (off_t)size);
}

static int replace_prefix(struct unpacker *unpacker, const char *name, const char *old,
			  bool is_binary, struct error *err)
{
	const struct package *package = unpacker->context;
	char clean[PATH_MAX];
	const char *path = member_name_clean(name, clean) ? installed_path(unpacker, clean) : NULL;
	struct stat status;

	path = path ? selection_apply(&unpacker->selection, path) : NULL;
	if (!path || !*old || !S_ISREG(inroot_mode(unpacker->root, path)))
		return 0;
	if (is_binary && strlen(package->prefix) > strlen(old))
		return fail(err,
			    "%s of %s has room for a prefix of %zu bytes, and %s is longer\n"
			    "give the layer a shorter 'mount'",
			    name, package->file->name, strlen(old), package->prefix);

	AUTO_CLOSE int fd = inroot_open(unpacker->root, path, O_RDWR);

	if (fd < 0 || fstat(fd, &status) < 0 ||
	    (status.st_size && (is_binary ? replace_in_binary : replace_in_text)(
				       fd, (size_t)status.st_size, old, package->prefix) < 0) ||
	    futimens(fd, (struct timespec[]){status.st_mtim, status.st_mtim}) < 0)
		return fail_errno(err, "cannot put the prefix into %s of %s", name,
				  package->file->name);
	return 0;
}

/* Before paths.json, a line of has_prefix was PATH, or PLACEHOLDER MODE PATH. */
static int replace_as_listed(struct unpacker *unpacker, const char *list, struct error *err)
{
	LIST_EACH (const char, line, text_split(list, "\r\n")) {
		struct list words = text_split(line, " \"");
		bool is_full = words.count > 2 && text_matches(words.items[1], "text|binary");
		struct list path = {words.items + 2, words.count - 2, 0};

		if (replace_prefix(unpacker, is_full ? text_join(&path, " ") : line,
				   is_full ? words.items[0] : OLD_PLACEHOLDER,
				   is_full && equal(words.items[1], "binary"), err) < 0)
			return -1;
	}
	return 0;
}

static int replace_prefixes(struct unpacker *unpacker, struct error *err)
{
	const struct package *package = unpacker->context;
	json_auto_t *top = package->paths ? json_loads(package->paths, 0, NULL) : NULL;
	const json_t *paths = json_object_get(top, "paths");

	if (!paths && package->has_prefix)
		return replace_as_listed(unpacker, package->has_prefix, err);
	for (size_t i = 0; i < json_array_size(paths); i++) {
		const json_t *item = json_array_get(paths, i);
		const char *old = json_text(item, "prefix_placeholder");
		const char *path = json_text(item, "_path");

		if (path && text_matches(path, "bin/.*-post-link.sh"))
			notice("%s has a script to run after it is installed, which is not run",
			       package->file->name);
		if (old && path &&
		    replace_prefix(unpacker, path, old,
				   equal(json_text(item, "file_mode"), "binary"), err) < 0)
			return -1;
	}
	return 0;
}

/* `entry` is NAME = MODULE:FUNCTION. */
static int add_entry_point(struct unpacker *unpacker, const char *entry, struct error *err)
{
	const struct package *package = unpacker->context;
	struct list words = text_split(entry, " =:");

	if (words.count != 3)
		return fail(err, "%s has an entry point that cannot be read\ntake another build",
			    package->file->name);

	const char *module = words.items[1], *function = words.items[2];
	const char *script = format("#!%s\nimport sys\n\nfrom %s import %.*s\n\n"
				    "if __name__ == \"__main__\":\n    sys.exit(%s())\n",
				    path_join(package->prefix, path_join("bin", package->python)),
				    module, (int)strcspn(function, "."), function, function);

	return unpack_program(unpacker, package->file->name, path_join("bin", words.items[0]),
			      script, err);
}

static int add_entry_points(struct unpacker *unpacker, struct error *err)
{
	const struct package *package = unpacker->context;
	json_auto_t *link = package->link ? json_loads(package->link, 0, NULL) : NULL;
	const json_t *entries = json_object_get(json_object_get(link, "noarch"), "entry_points");

	for (size_t i = 0; package->is_for_any_python && i < json_array_size(entries); i++)
		if (add_entry_point(unpacker, json_string_value(json_array_get(entries, i)), err) <
		    0)
			return -1;
	return 0;
}

static int install_package(struct unpacker *unpacker, struct package *package, struct error *err)
{
	const struct pinned_file *file = package->file;
	bool has_two_parts = has_suffix(file->name, ".conda");
	struct archive_file archive = {.path = download_path(file->sha256),
				       .name = file->name,
				       .inner = has_two_parts ? "info-*.tar*" : NULL};

	if (reader_each(&archive, read_info, package, err) < 0 ||
	    keep_recipe(unpacker, package, err) < 0)
		return -1;

	json_auto_t *index = package->index ? json_loads(package->index, 0, NULL) : NULL;

	if (!index)
		return fail(err,
			    "%s is no conda package: it has no info/index.json\ntake another build",
			    file->name);
	package->is_for_any_python = equal(json_text(index, "noarch"), "python");
	if (package->is_for_any_python && !package->python)
		return fail(
			err,
			"%s is for a Python, and its prefix has none\nadd 'python' to 'packages'",
			file->name);
	unpacker->package = file->package;
	unpacker->version = file->version;
	unpacker->rename = installed_path;
	unpacker->context = package;
	archive.inner = has_two_parts ? "pkg-*.tar*" : NULL;
	if (unpack_archive(unpacker, &archive, err) < 0 || replace_prefixes(unpacker, err) < 0)
		return -1;
	unpacker->progress->done += file->size;
	return add_entry_points(unpacker, err);
}

struct list conda_lower_files(const struct task *task)
{
	struct list files = {0};

	LIST_EACH (const struct task, other, *task->tasks) {
		if (other->layer == task->layer)
			break;
		if (task_shares_root(task, other) && layer_is_whole(task->layer) &&
		    layer_is_whole(other->layer))
			list_append(&files, other->pin.files);
	}
	return files;
}

int conda_install(struct task *task, struct unpacker *unpacker, struct error *err)
{
	const char *python = python_of(task);

	LIST_EACH (const struct pinned_file, file, task->pin.files) {
		struct package *package =
			MAKE(struct package, file, task->layer->mount, .python = python);

		if (install_package(unpacker, package, err) < 0)
			return -1;
	}
	return 0;
}
