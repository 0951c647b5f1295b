#include "unpack/edit.h"

#include "box/places.h"
#include "wrappers/protocol/tools.h"

/* Walking a tree takes a descriptor for each level, and a path that fits behind the store's. */
enum { MOST_DEPTH = 128, MOST_LENGTH = PATH_MAX / 2 };

void destination_close(const struct destination *to)
{
	fd_close(&to->folder);
}

static bool is_too_long(const char *path, const char *name)
{
	size_t depth = 0;

	for (const char *at = path; *at; at++)
		depth += *at == '/';
	errno = ENAMETOOLONG;
	return depth >= MOST_DEPTH || strlen(path) + strlen(name) >= MOST_LENGTH;
}

int destination_open(struct destination *to, int root, const char *path)
{
	const char *name = path_base(path);
	char parent[PATH_MAX];

	to->folder = -1;
	snprintf(parent, sizeof(parent), "%.*s", (int)(name - path), path);
	if (inroot_resolve(root, parent, to->path) < 0 || is_too_long(to->path, name))
		return -1;
	to->folder = inroot_make_folder(root, to->path);

	char *end = to->path + strlen(to->path);

	if (to->path[1])
		*end++ = '/';
	stpcpy(end, name);
	to->name = end;
	return to->folder < 0 ? -1 : 0;
}

int destination_clear(const struct destination *to)
{
	struct error err;

	if (unlinkat(to->folder, to->name, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR)
		return -1;
	if (tree_remove(to->folder, to->name, &err) == 0)
		return 0;
	errno = err.code;
	return -1;
}

int destination_make_folder(const struct destination *to, int root)
{
	if (mkdirat(to->folder, to->name, 0755) == 0)
		return 0;
	if (errno != EEXIST)
		return -1;

	AUTO_CLOSE int fd = inroot_open(root, to->path, O_PATH | O_DIRECTORY);

	if (fd >= 0 || errno == ENOENT)
		return 0;
	return destination_clear(to) < 0 ? -1 : mkdirat(to->folder, to->name, 0755);
}

const char *relative_link(const char *from, const char *to)
{
	struct list up = text_split(path_folder(from), "/"), down = text_split(to, "/");
	struct list steps = {0};
	size_t shared = 0;

	while (shared < up.count && shared < down.count &&
	       equal(up.items[shared], down.items[shared]))
		shared++;
	for (size_t i = shared; i < up.count; i++)
		list_add(&steps, "..");
	for (size_t i = shared; i < down.count; i++)
		list_add(&steps, down.items[i]);
	return steps.count ? text_join(&steps, "/") : ".";
}

static const char *below(const char *place, const char *path)
{
	return path_join(place, path_clean(path));
}

bool edit_exists(const struct editor *tree, const char *path)
{
	return inroot_exists(tree->root, below(tree->place, path));
}

const char *edit_read(const struct editor *tree, const char *path)
{
	return inroot_read(tree->root, below(tree->place, path));
}

static int cannot_put(const struct editor *tree, const char *path, struct error *err)
{
	if (!tree->what)
		return fail_errno(err, "cannot write %s", path + (*path == '/'));
	return fail_errno(err,
			  "cannot put %s of %s into the box\n"
			  "a lower layer may have a file where this one needs a folder; "
			  "change 'mount' or 'exclude'",
			  path, tree->what);
}

/* From here on, `path` begins at the root. */
static int open_allowed(const struct editor *tree, const char *path, struct destination *to,
			struct error *err)
{
	if (destination_open(to, tree->root, path) < 0)
		return cannot_put(tree, path, err);
	if (tree->stays_in_place ? path_below(to->path, tree->place) != NULL
				 : !path_below(to->path, TOOLS_FOLDER))
		return 0;
	return fail(err,
		    "%s would put %s where only crossbox may write\nleave it out with 'exclude'",
		    tree->what, to->path);
}

/* Returns 1 once the destination is free, and 0 if what is there is to be kept. */
static int make_room(const struct editor *tree, const char *path, struct destination *to,
		     struct error *err)
{
	if (open_allowed(tree, path, to, err) < 0)
		return -1;
	if (tree->keeps_entries && inroot_mode(tree->root, to->path))
		return 0;
	return destination_clear(to) < 0 ? cannot_put(tree, path, err) : 1;
}

static int make_folder(const struct editor *tree, const char *path, struct error *err)
{
	if (equal(path, "/"))
		return 0;

	AUTO_DESTINATION to;

	if (open_allowed(tree, path, &to, err) < 0)
		return -1;
	return destination_make_folder(&to, tree->root) < 0 ? cannot_put(tree, path, err) : 0;
}

/* A link climbs only at its start, from a real folder and no higher than the root. So no chain
 * of links climbs out either. */
static int make_link(const struct editor *tree, const char *path, const char *target,
		     struct error *err)
{
	AUTO_DESTINATION to;
	int is_free = make_room(tree, path, &to, err);

	if (is_free <= 0)
		return is_free;
	if (*target == '/')
		target = relative_link(to.path, path_clean(target));
	else if (strstr(target, ".."))
		target = relative_link(to.path, path_clean(path_join(path_folder(path), target)));
	return symlinkat(target, to.folder, to.name) < 0 ? cannot_put(tree, path, err) : 0;
}

int edit_folder(const struct editor *tree, const char *path, struct error *err)
{
	return make_folder(tree, path_clean(below(tree->place, path)), err);
}

int edit_link(const struct editor *tree, const char *path, const char *target, struct error *err)
{
	return make_link(tree, below(tree->place, path), below(tree->place, target), err);
}

int edit_add(const struct editor *tree, const struct tree_entry *entry, const char *anchor,
	     struct error *err)
{
	char path[2 * PATH_MAX];
	const char *target = entry->target;

	snprintf(path, sizeof(path), "%.4000s/%s", tree->place[1] ? tree->place : "", entry->path);
	if (S_ISDIR(entry->status.st_mode))
		return entry->leaving ? 0 : make_folder(tree, path, err);
	if (target && anchor)
		return make_link(tree, path, *target == '/' ? below(anchor, target) : target, err);

	AUTO_DESTINATION to;
	int is_free = make_room(tree, path, &to, err);

	return is_free <= 0 ? is_free : tree_link_entry(entry, to.folder, to.name, err);
}

int edit_data(const struct editor *tree, const char *path, const void *data, size_t size,
	      struct error *err)
{
	const struct timespec epoch[] = {{.tv_sec = STORE_EPOCH}, {.tv_sec = STORE_EPOCH}};
	AUTO_DESTINATION to;
	int is_free = make_room(tree, below(tree->place, path), &to, err);

	if (is_free <= 0)
		return is_free;

	AUTO_CLOSE int fd =
		openat(to.folder, to.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd < 0 || fd_write(fd, data, size) < 0 || futimens(fd, epoch) < 0)
		return cannot_put(tree, path, err);
	return 0;
}

int edit_text(const struct editor *tree, const char *path, const char *text, struct error *err)
{
	return edit_data(tree, path, text, strlen(text), err);
}

int edit_default(const struct editor *tree, const char *path, const char *text, struct error *err)
{
	return edit_exists(tree, path) ? 0 : edit_text(tree, path, text, err);
}

int edit_remove(const struct editor *tree, const char *path, struct error *err)
{
	const char *folder = below(tree->place, path_folder(path));
	AUTO_CLOSE int parent = inroot_open(tree->root, folder, O_PATH | O_DIRECTORY);

	return parent < 0 ? 0 : tree_remove(parent, path_base(path), err);
}

bool edit_is_real_folder(const struct editor *tree, const char *path)
{
	char resolved[PATH_MAX];

	path = below(tree->place, path);
	return S_ISDIR(inroot_mode(tree->root, path)) &&
	       inroot_resolve(tree->root, path, resolved) == 0 && equal(resolved, path);
}

int edit_move(const struct editor *tree, const char *from, const char *to, struct error *err)
{
	if (!inroot_mode(tree->root, below(tree->place, from)))
		return 0;
	if (edit_is_real_folder(tree, from) && edit_is_real_folder(tree, to)) {
		LIST_EACH (const char, name, inroot_names(tree->root, below(tree->place, from)))
			if (edit_move(tree, path_join(from, name), path_join(to, name), err) < 0)
				return -1;
		return edit_remove(tree, from, err);
	}

	AUTO_DESTINATION old = {.folder = -1};
	AUTO_DESTINATION new;
	int is_free = make_room(tree, below(tree->place, to), &new, err);

	if (is_free <= 0)
		return is_free;
	if (destination_open(&old, tree->root, below(tree->place, from)) < 0 ||
	    renameat(old.folder, old.name, new.folder, new.name) < 0)
		return fail_errno(err, "cannot move %s to %s", from, to);
	return 0;
}
