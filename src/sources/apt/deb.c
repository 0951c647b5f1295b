#include "sources/apt/apt.h"
#include "wrappers/rules/family.h"

#define CONTROL_FOLDER "control" /* in it, SHA256.NAME */
#define MERGED_FOLDERS "bin|sbin|lib|lib64"

const char *control_field(const char *control, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = control; *line; line += strspn(line, "\n")) {
		if (strncasecmp(line, name, length) == 0 && line[length] == ':') {
			line += length + 1 + strspn(line + length + 1, " \t");
			return text_before(line, "\n");
		}
		line += strcspn(line, "\n");
	}
	return NULL;
}

void control_origin(const char *control, const char **package, const char **version)
{
	const char *source = control_field(control, "Source");
	struct list words = text_split(source, " ()");
	struct list used = text_split(control_field(control, "Built-Using"), " (=),");

	*package = words.count ? words.items[0] : control_field(control, "Package");
	*version = words.count > 1 ? words.items[1] : control_field(control, "Version");

	const char *built_from = *package ? family_built_from(*package) : NULL;

	for (size_t i = 0; i + 1 < used.count; i++) {
		if (equal(used.items[i], built_from)) {
			*package = built_from;
			*version = used.items[i + 1];
		}
	}
}

const char *deb_control_file(const struct task *task, const struct pinned_file *file,
			     const char *name)
{
	const char *below = format(CONTROL_FOLDER "/%s.%s", file->sha256, name), *text = NULL;

	LIST_EACH (const struct task, part, task->parts)
		if (!text)
			text = file_read_text(task_path(part, below), SIZE_MAX / 4);
	return text;
}

struct package {
	const char *stem; /* of its control files' paths */
	const char *control;
	struct list paths;
};

static int keep(const struct package *package, const char *name, const char *text,
		struct error *err)
{
	const char *path = format("%s.%s", package->stem, name);

	if (folder_make(path_folder(path)) < 0 || file_write(AT_FDCWD, path, text, 0644) < 0)
		return fail_errno(err, "cannot write %s", path);
	return 0;
}

static int keep_control_file(struct reader *reader, void *context, struct error *err)
{
	struct package *package = context;
	char *text;

	if (!text_matches(reader->path, "control|postinst|md5sums|shlibs|symbols"))
		return 0;
	if (reader_text(reader, &text, NULL, err) < 0)
		return -1;
	if (equal(reader->path, "control"))
		package->control = text;
	return keep(package, reader->path, text, err);
}

static const char *merge_into_usr(struct unpacker *unpacker, const char *path)
{
	struct package *package = unpacker->context;

	/* A hard link's original comes by twice. dpkg does not mind. */
	list_add(&package->paths, format("/%s\n", path));
	if (text_matches(path, MERGED_FOLDERS))
		return NULL;
	return text_matches(path, "bin/*|sbin/*|lib/*|lib64/*") ? path_join("usr", path) : path;
}

int deb_unpack(struct unpacker *unpacker, const struct pinned_file *file, bool has_files,
	       struct error *err)
{
	struct archive_file archive = {
		.path = download_path(file->sha256), .name = file->name, .inner = "control.tar*"};
	const char *stem = format("%s/" CONTROL_FOLDER "/%s", unpacker->folder, file->sha256);
	struct package *package =
		MAKE(struct package, stem, .control = "", .paths = LIST_OF("/.\n"));

	if (reader_each(&archive, keep_control_file, package, err) < 0)
		return -1;
	control_origin(package->control, &unpacker->package, &unpacker->version);
	unpacker->rename = merge_into_usr;
	unpacker->context = package;
	archive.inner = "data.tar*";
	if (has_files && unpack_archive(unpacker, &archive, err) < 0)
		return -1;
	unpacker->progress->done += file->size;
	return keep(package, "list", text_join(&package->paths, ""), err);
}

bool deb_is_omitted(const struct task *task, const struct pinned_file *file)
{
	struct list words = layer_words(task->layer, "omit");

	return file->package && text_matches(file->package, text_join(&words, "|"));
}

int deb_link_merged_folders(struct unpacker *unpacker, struct error *err)
{
	LIST_EACH (const char, name, text_split(MERGED_FOLDERS, "|")) {
		const char *target = path_join("usr", name);

		if (unpacker->selection.subdir) {
			subdir_note_link(unpacker, name, target);
			continue;
		}

		/* Build systems install into lib64 wherever they find one, so none is made. */
		AUTO_CLOSE int folder = equal(name, "lib64")
						? inroot_open(unpacker->root, target, O_PATH)
						: inroot_make_folder(unpacker->root, target);

		if (folder < 0 && errno == ENOENT)
			continue;
		if (folder < 0 || (symlinkat(target, unpacker->root, name) < 0 && errno != EEXIST))
			return fail_errno(err, "cannot link /%s to /%s", name, target);
	}
	return 0;
}
