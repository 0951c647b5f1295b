#include <jansson.h>

#include "export/export.h"
#include "unpack/edit.h"
#include "wrappers/protocol/pairs.h"

/* The layer whose x86_64 glibc serves the programs that CI agents put into a container. */
#define NATIVE_LAYER TOOLS_LAYERS "/system-twins"

struct writer {
	struct tarball *tarball;
	int root;
	json_t *inodes;	    /* the first path of each file with several */
	struct list added;  /* folders that the tree lacks */
	const char *prefix; /* of the paths of a tree that goes below the top; or NULL */
	const char *runner; /* its path, through no link */
};

static int add_file(struct writer *writer, const struct tree_entry *entry,
		    struct tar_member *member, struct error *err)
{
	char inode[32];

	snprintf(inode, sizeof(inode), "%ju", (uintmax_t)entry->status.st_ino);
	/* With another time, the dispatcher would take it for a changed file and use no twin. */
	member->time = entry->status.st_mtime;
	member->same_as = json_string_value(json_object_get(writer->inodes, inode));
	if (member->same_as)
		return tarball_add(writer->tarball, member, -1, err);
	json_object_set_new(writer->inodes, inode, json_string_nocheck(member->path));
	member->size = (uint64_t)entry->status.st_size;

	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? fail_errno(err, "cannot read %s in the store", entry->path)
		      : tarball_add(writer->tarball, member, fd, err);
}

static int add_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	struct writer *writer = context;
	mode_t mode = entry->status.st_mode;
	struct tar_member member = {.path = writer->prefix ? path_join(writer->prefix, entry->path)
							   : entry->path,
				    .mode = (mode & S_IFMT) | (mode & S_IXUSR ? 0755 : 0644),
				    .time = STORE_EPOCH,
				    .target = entry->target};

	if (entry->leaving || (writer->runner && equal(entry->path, writer->runner + 1)))
		return TREE_SKIP;
	if (S_ISREG(mode))
		return add_file(writer, entry, &member, err);
	if (S_ISDIR(mode) && text_matches(entry->path, "tmp|var/tmp"))
		member.mode |= 01777;
	return tarball_add(writer->tarball, &member, -1, err);
}

static bool has(const struct writer *writer, const char *path)
{
	return inroot_mode(writer->root, path) || text_in(&writer->added, path);
}

/* Of a member below a link, some container runtimes follow the link and others replace it, so no
 * member is written there. */
static const char *real_path(const struct writer *writer, const char *path)
{
	char folder[PATH_MAX];

	return inroot_resolve(writer->root, path_folder(path), folder) < 0
		       ? path
		       : path_join(folder, path_base(path));
}

static int add_folders(struct writer *writer, const char *path, struct error *err)
{
	const struct tar_member member = {path + 1, S_IFDIR | 0755, .time = STORE_EPOCH};

	if (has(writer, path))
		return 0;
	list_add(&writer->added, path);
	if (add_folders(writer, path_folder(path), err) < 0)
		return -1;
	return tarball_add(writer->tarball, &member, -1, err);
}

static int add_native_link(struct writer *writer, const char *path, const char *target,
			   struct error *err)
{
	path = real_path(writer, path);

	const struct tar_member member = {path + 1, S_IFLNK | 0755, .time = STORE_EPOCH,
					  .target = relative_link(path, target)};

	if (has(writer, path) || !has(writer, target))
		return 0;
	if (add_folders(writer, path_folder(path), err) < 0)
		return -1;
	return tarball_add(writer->tarball, &member, -1, err);
}

static int add_runner(struct writer *writer, struct error *err)
{
	AUTO_CLOSE int fd = open(installed_runner(), O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return fail_errno(err,
				  "cannot read %s\n"
				  "the image needs it; install the whole of crossbox",
				  installed_runner());

	const struct tar_member member = {writer->runner + 1, S_IFREG | 0755,
					  (uint64_t)status.st_size, .time = STORE_EPOCH};

	if (add_folders(writer, path_folder(writer->runner), err) < 0)
		return -1;
	return tarball_add(writer->tarball, &member, fd, err);
}

static int add_pair(struct writer *writer, const char *name, struct error *err)
{
	const char *place = format(TOOLS_PAIRS "/%s", name);
	struct writer below = *writer;

	if (has(writer, place))
		return 0;
	below.prefix = place + 1;
	if (add_folders(writer, place, err) < 0)
		return -1;
	return tree_walk(AT_FDCWD, path_join(pairs_folder(), name), add_entry, &below, err);
}

/* Those of the store's pairs that have a word on one of the box's programs. */
static int add_pairs(struct writer *writer, const struct table *table, struct error *err)
{
	for (const struct table_entry *entry = table->entries;
	     entry < table->entries + table->count; entry++) {
		const char *folder =
			format(PAIRS_FILES "/%s", pairs_file_name(entry->size, entry->head_hash));

		LIST_EACH (const char, name,
			   tree_names(AT_FDCWD, path_join(pairs_folder(), folder)))
			if (entry->is_open &&
			    (add_pair(writer, name, err) < 0 ||
			     add_folders(writer, format(TOOLS_PAIRS "/%s/%s", folder, name), err) <
				     0))
				return -1;
	}
	return 0;
}

int rootfs_fill(struct tarball *tarball, const void *exported, struct error *err)
{
	const char *view = ((const struct exported *)exported)->view_name;
	const char *base = ((const struct exported *)exported)->base;
	const char *tree = base ? base : path_join(view_path(view), VIEW_WRAPPED);
	const char *libraries = format("/usr/lib/%s", arch_host()->triplet);
	const char *native = path_join(NATIVE_LAYER, libraries), *loader = arch_host()->loader;
	AUTO_CLOSE int root = open(tree, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		return fail_errno(err, "cannot open %s\n`crossbox pull --check` repairs the store",
				  tree);

	json_auto_t *inodes = json_object();
	struct writer writer = {tarball, root, .inodes = inodes};

	if (base)
		return tree_walk(AT_FDCWD, tree, add_entry, &writer, err);
	writer.runner = real_path(&writer, IMAGE_RUNNER);
	if (tree_walk(AT_FDCWD, tree, add_entry, &writer, err) < 0 ||
	    (table_map(tree) && add_pairs(&writer, table_map(tree), err) < 0) ||
	    add_folders(&writer, "/proc", err) < 0 || add_runner(&writer, err) < 0 ||
	    add_native_link(&writer, libraries, native, err) < 0)
		return -1;
	return add_native_link(&writer, path_join("/lib64", loader), path_join(native, loader),
			       err);
}
