/* A box as a base image. Some of its programs, such as its compilers, need a newer glibc, which the
 * dispatcher gives them. In an image they have to do without: so they get a loader of their own,
 * which looks in a folder of its own first. Each name is as long as the one that it replaces. */
#include "base/program.h"
#include "export/export.h"
#include "pull/shelf.h"
#include "unpack/edit.h"

#define OWN_LOADER "/lib/ld-later-aarch64.so.1"
#define OWN_FOLDER "/lib/aarch64-linux-new/"

struct base {
	int from, to; /* the view's root; and the copy, or -1 if none is made */
	struct table *table;
	size_t table_size;
};

static bool replace_text(char *data, size_t size, const char *old, const char *new)
{
	char *found = memmem(data, size, old, strlen(old) + 1);

	return found && memcpy(found, new, strlen(new) + 1);
}

static char *read_whole(const struct base *base, const char *path, size_t *size)
{
	AUTO_CLOSE int fd = inroot_open(base->from, path, O_RDONLY);

	return fd < 0 ? NULL : fd_read(fd, 1 << 30, size);
}

static int write_program(const struct base *base, const char *path, const char *data, size_t size)
{
	if (base->to < 0)
		return 0;

	AUTO_CLOSE int folder = inroot_make_folder(base->to, path_folder(path));
	AUTO_CLOSE int fd =
		folder < 0 || (unlinkat(folder, path_base(path), 0) < 0 && errno != ENOENT)
			? -1
			: openat(folder, path_base(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				 0755);

	return fd < 0 || fd_write(fd, data, size) < 0
		       ? -1
		       : futimens(fd, (struct timespec[]){{STORE_EPOCH, 0}, {STORE_EPOCH, 0}});
}

static int link_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	return equal(entry->path, &TOOLS_FOLDER[1])
		       ? TREE_SKIP
		       : tree_link_entry(entry, *(int *)to, entry->path, err);
}

static int add_loader(const struct base *base, const struct table_runtime *runtime,
		      struct error *err)
{
	const char *texts = (const char *)base->table;
	AUTO_CLOSE int from = inroot_open(base->from, texts + runtime->libraries, O_PATH);
	AUTO_CLOSE int to = inroot_make_folder(base->to, OWN_FOLDER);
	size_t size;
	char *loader = read_whole(base, texts + runtime->loader, &size);

	if (!loader || !replace_text(loader, size, "/lib/aarch64-linux-gnu/", OWN_FOLDER) ||
	    !replace_text(loader, size, "/etc/ld.so.cache", "/etc/ld.no.cache"))
		return fail(err, "the loader %s is not Debian's for aarch64\nbuild on another box",
			    texts + runtime->loader);
	if (write_program(base, OWN_LOADER, loader, size) < 0)
		return fail_errno(err, "cannot write " OWN_LOADER);
	return tree_walk(from, ".", link_entry, &to, err);
}

static int free_program(const struct base *base, struct table_entry *entry, struct error *err)
{
	const char *path = (const char *)base->table + entry->path;
	struct program program;
	size_t size;
	char *data = read_whole(base, path, &size);

	if (!data || program_read_at(base->from, path + 1, &program) < 0 ||
	    !replace_text(data, size, "/lib/ld-linux-aarch64.so.1", OWN_LOADER) ||
	    write_program(base, path, data, size) < 0)
		return fail_errno(err, "cannot give %s a loader of its own", path);
	if (base->to >= 0 && !inroot_exists(base->to, OWN_LOADER) &&
	    add_loader(base, &entry->runtime, err) < 0)
		return -1;
	entry->head_hash = hash_of(data, program.head_size);
	entry->content_hash = hash_of(data, size);
	entry->runtime = (struct table_runtime){0};
	return 0;
}

int base_prepare(struct store *store, const char *view_name, const char **folder, struct error *err)
{
	const struct list facts = LIST_OF(view_name, OWN_LOADER);
	const char *name = store_name_for(&facts);
	AUTO_CLOSE int from = open(path_join(view_path(view_name), VIEW_ROOT), O_PATH | O_CLOEXEC);

	if (!folder && path_exists(path_join(pairs_folder(), name)))
		return 0;
	if (folder && store_scratch(store, folder, err) < 0)
		return -1;

	AUTO_CLOSE int to = folder ? open(*folder, O_PATH | O_CLOEXEC) : -1;
	struct base base = {from, .to = to};

	base.table = (void *)read_whole(&base, TOOLS_TABLE, &base.table_size);
	if (!base.table)
		return fail_errno(
			err,
			"cannot read the box's table\n`crossbox pull --check` repairs the store");
	if (folder && tree_walk(from, ".", link_entry, &to, err) < 0)
		return -1;
	for (uint32_t i = 0; i < base.table->count; i++)
		if (base.table->entries[i].runtime.loader &&
		    free_program(&base, &base.table->entries[i], err) < 0)
			return -1;
	memcpy((char *)base.table + base.table->view, name, strlen(name));
	return shelf_add_changed(store, view_name, base.table, base.table_size, err);
}
