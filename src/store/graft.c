#include "store/graft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/slot.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/store.h"
#include "wrappers/dispatch.h"

enum { MOST_READ = 1 << 28 };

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

static int cannot_graft(const struct graft *graft, const char *path, struct error *err)
{
	error_set(err, errno, "cannot put %s of %s into the box", path, graft->what);
	if (err->code == ENOSPC || err->code == EDQUOT)
		return -1;
	return advise(err, "a lower layer may have a file where this one needs a folder; "
			   "change 'mount' or 'exclude'");
}

static int open_slot(const struct graft *graft, const char *path, struct slot *slot,
		     struct error *err)
{
	if (slot_open(slot, graft->root, path) < 0)
		return cannot_graft(graft, path, err);
	if (graft->is_private ? path_below(slot->path, graft->place) != NULL
			      : !path_below(slot->path, TOOLS_FOLDER))
		return 0;
	return fail(err,
		    "%s would put %s where only crossbox may write\nleave it out with 'exclude'",
		    graft->what, slot->path);
}

static int open_cleared(const struct graft *graft, const char *path, struct slot *slot,
			struct error *err)
{
	if (open_slot(graft, path, slot, err) < 0)
		return -1;
	return slot_clear(slot) < 0 ? cannot_graft(graft, path, err) : 0;
}

static int make_folder(const struct graft *graft, const char *path, struct error *err)
{
	if (equal(path, "/"))
		return 0;

	AUTO_SLOT slot;

	if (open_slot(graft, path, &slot, err) < 0)
		return -1;
	return slot_make_folder(&slot, graft->root) < 0 ? cannot_graft(graft, path, err) : 0;
}

/* A link climbs only at its start, from a real folder and no higher than the root. So no chain
 * of links climbs out either. */
static int make_link(const struct graft *graft, const char *path, const char *target,
		     struct error *err)
{
	AUTO_SLOT slot;

	if (open_cleared(graft, path, &slot, err) < 0)
		return -1;
	if (*target == '/')
		target = relative_link(slot.path, path_clean(target));
	else if (strstr(target, ".."))
		target = relative_link(slot.path, path_clean(path_join(path_folder(path), target)));
	return symlinkat(target, slot.folder, slot.name) < 0 ? cannot_graft(graft, path, err) : 0;
}

static int merge_file(const struct graft *graft, const struct tree_entry *entry, const char *path,
		      struct error *err)
{
	AUTO_SLOT slot;

	if (open_cleared(graft, path, &slot, err) < 0)
		return -1;
	if (linkat(entry->dir, entry->name, slot.folder, slot.name, 0) == 0)
		return 0;
	return tree_copy_entry(entry, slot.folder, slot.name, err);
}

static int merge_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct graft *graft = context;
	char path[2 * PATH_MAX], target[PATH_MAX] = "";

	snprintf(path, sizeof(path), "%.4000s/%s", graft->place[1] ? graft->place : "",
		 entry->path);
	if (S_ISDIR(entry->status.st_mode))
		return entry->leaving ? 0 : make_folder(graft, path, err);
	if (!S_ISLNK(entry->status.st_mode))
		return merge_file(graft, entry, path, err);
	if (readlinkat(entry->dir, entry->name, target, sizeof(target) - 1) < 0)
		return cannot_graft(graft, path, err);
	return make_link(graft, path, *target == '/' ? below(graft->anchor, target) : target, err);
}

int graft_tree(const struct graft *graft, const char *tree, struct error *err)
{
	if (make_folder(graft, graft->place, err) < 0)
		return -1;
	return tree_walk(AT_FDCWD, tree, merge_entry, (void *)graft, err);
}

int graft_folder(const struct graft *graft, const char *path, struct error *err)
{
	return make_folder(graft, below(graft->place, path), err);
}

int graft_link(const struct graft *graft, const char *path, const char *target, struct error *err)
{
	return make_link(graft, below(graft->place, path), below(graft->place, target), err);
}

int graft_data(const struct graft *graft, const char *path, const void *data, size_t size,
	       struct error *err)
{
	const struct timespec epoch[] = {{.tv_sec = STORE_EPOCH}, {.tv_sec = STORE_EPOCH}};
	AUTO_SLOT slot;

	if (open_cleared(graft, below(graft->place, path), &slot, err) < 0)
		return -1;

	AUTO_CLOSE int fd =
		openat(slot.folder, slot.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd < 0 || fd_write(fd, data, size) < 0 || futimens(fd, epoch) < 0)
		return cannot_graft(graft, path, err);
	return 0;
}

int graft_text(const struct graft *graft, const char *path, const char *text, struct error *err)
{
	return graft_data(graft, path, text, strlen(text), err);
}

int graft_default(const struct graft *graft, const char *path, const char *text, struct error *err)
{
	return graft_has(graft, path) ? 0 : graft_text(graft, path, text, err);
}

bool graft_has(const struct graft *graft, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(graft->root, below(graft->place, path), O_PATH, 0);

	return fd >= 0;
}

const char *graft_read(const struct graft *graft, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(graft->root, below(graft->place, path), O_RDONLY, 0);

	return fd < 0 ? NULL : fd_read(fd, MOST_READ, NULL);
}
