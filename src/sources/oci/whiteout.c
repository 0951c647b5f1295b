#include "sources/oci/oci.h"

#define WHITEOUT ".wh."
#define OPAQUE WHITEOUT WHITEOUT ".opq"

static int remove_whole(const struct tree_entry *entry, void *context, struct error *err)
{
	(void)context;
	return tree_remove(entry->dir, entry->name, err) < 0 ? -1 : TREE_SKIP;
}

/* With `name`, removes that from the image's `folder`; without, all that the folder holds. */
static int delete_from(const struct unpacker *unpacker, const char *folder, const char *name,
		       struct error *err)
{
	const char *subdir = unpacker->selection.subdir;
	const char *inside = subdir ? path_after_pattern(folder, subdir) : folder;

	if (!inside) {
		const char *doomed = path_clean(path_join(folder, name ? name : ""));

		if (!path_below(path_clean(subdir), doomed))
			return 0;
		return tree_walk(unpacker->root, ".", remove_whole, NULL, err);
	}

	AUTO_CLOSE int fd = inroot_open(unpacker->root, inside, O_PATH | O_DIRECTORY);

	if (fd < 0)
		return 0;
	return name ? tree_remove(fd, name, err) : tree_walk(fd, ".", remove_whole, NULL, err);
}

/* Elsewhere a folder merges through a link. In an image it replaces the link. */
static bool replaces_link(const struct unpacker *unpacker, const char *path)
{
	const char *inside = selection_apply(&unpacker->selection, path);

	return inside && S_ISLNK(inroot_mode(unpacker->root, inside));
}

static int delete_for_member(struct reader *reader, void *context, struct error *err)
{
	const struct unpacker *unpacker = context;
	char path[PATH_MAX];

	if (!member_name_clean(reader->path, path))
		return 0;

	const char *base = path_base(path), *name = after_prefix(base, WHITEOUT);

	if (!name && archive_entry_filetype(reader->entry) == AE_IFDIR &&
	    replaces_link(unpacker, path))
		name = base;
	if (!name)
		return 0;
	if (!*name || equal(name, ".") || equal(name, ".."))
		return fail(
			err,
			"%s holds the whiteout '%.200s', which names no file\ndo not trust this image",
			reader->file->name, path);
	return delete_from(unpacker, text_copy(path, (size_t)(base - path)),
			   equal(base, OPAQUE) ? NULL : name, err);
}

static const char *unless_whiteout(struct unpacker *unpacker, const char *path)
{
	(void)unpacker;
	return after_prefix(path, WHITEOUT) || strstr(path, "/" WHITEOUT) ? NULL : path;
}

/* Two passes, since a whiteout may follow a file of its own layer, and must spare it. */
int whiteout_unpack(struct unpacker *unpacker, const struct pinned_file *blob, struct error *err)
{
	const struct archive_file archive = {.path = download_path(blob->sha256),
					     .name = blob->name};

	if (unpacker->taken && reader_each(&archive, delete_for_member, unpacker, err) < 0)
		return -1;
	unpacker->rename = unless_whiteout;
	return unpack_download(unpacker, blob, err);
}
