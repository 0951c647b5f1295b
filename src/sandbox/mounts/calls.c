/* Mounting inside a root that is not trusted. Each place is opened within the root and then
 * used by its descriptor, so no link of a layer leads a mount outside, and no character of a
 * path can be taken for mount syntax. Which mounts a box has is in root.c. */
#include <mntent.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include "sandbox/mounts/mounts.h"

enum { SYSCALL_MOUNT_SETATTR = 442, SETATTR_RECURSIVE = 0x8000, SETATTR_READ_ONLY = 1 };

static int open_place(int root, const char *guest, bool is_folder)
{
	if (is_folder)
		return inroot_make_folder(root, guest);

	int fd = inroot_open(root, guest, O_PATH);
	char resolved[PATH_MAX];

	if (fd >= 0 || errno != ENOENT || inroot_resolve(root, guest, resolved) < 0)
		return fd;

	AUTO_CLOSE int folder = inroot_make_folder(root, path_folder(resolved));

	return folder < 0 ? -1
			  : openat(folder, path_base(resolved),
				   O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
}

int mount_new(int root, const char *guest, const char *type, unsigned long flags,
	      const char *options)
{
	AUTO_CLOSE int place = open_place(root, guest, true);

	return place < 0 ? -1 : mount(type, fd_path(place), type, flags, options);
}

/* A remount sets all flags anew, and in a user namespace those that the host set are locked: one
 * that is left out makes it fail with EPERM. */
static int remount_read_only(const char *path)
{
	const unsigned long kept = ST_NOSUID | ST_NODEV | ST_NOEXEC; /* equal to their MS_ flags */
	struct statvfs status;

	/* A mount that we cannot reach, the command cannot write either. */
	if (statvfs(path, &status) < 0)
		return errno == EACCES || errno == ENOENT ? 0 : -1;
	return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | (status.f_flag & kept),
		     NULL);
}

/* Before Linux 5.12 each mount of a tree is changed on its own. */
static int remount_each_read_only(int fd)
{
	const char *top = path_absolute(fd_path(fd));
	struct list mounts = mounts_read(MOUNT_TABLE);

	LIST_EACH (const struct mntent, mount, mounts) {
		const char *below = path_below(mount->mnt_dir, top);

		/* EINVAL: a later mount covers this one. */
		if (below && *below && remount_read_only(mount->mnt_dir) < 0 && errno != EINVAL)
			return -1;
	}
	return mounts.count ? remount_read_only(fd_path(fd)) : -1;
}

int mount_seal(int root, const char *guest)
{
	AUTO_CLOSE int fd = inroot_open(root, guest, O_PATH);

	return fd < 0 ? -1 : remount_read_only(fd_path(fd));
}

static int mount_make_read_only(int root, const char *guest)
{
	AUTO_CLOSE int fd = inroot_open(root, guest, O_PATH);
	const uint64_t attributes[4] = {SETATTR_READ_ONLY};

	if (fd < 0)
		return -1;
	if (syscall(SYSCALL_MOUNT_SETATTR, fd, "", AT_EMPTY_PATH | SETATTR_RECURSIVE, attributes,
		    sizeof(attributes)) == 0)
		return 0;
	return remount_each_read_only(fd);
}

int mount_bind(int root, const char *guest, const char *host, bool read_only)
{
	AUTO_CLOSE int source = open(host, O_PATH | O_CLOEXEC);
	struct stat status;

	if (source < 0 || fstat(source, &status) < 0)
		return -1;

	AUTO_CLOSE int place = open_place(root, guest, S_ISDIR(status.st_mode));

	if (place < 0 || mount(fd_path(source), fd_path(place), NULL, MS_BIND | MS_REC, NULL) < 0)
		return -1;
	return read_only ? mount_make_read_only(root, guest) : 0;
}

int mount_device(int folder, const char *host, bool read_only)
{
	const char *name = path_base(host);

	if (mknodat(folder, name, S_IFREG | 0644, 0) < 0 ||
	    mount(host, path_join(fd_path(folder), name), NULL, MS_BIND, NULL) < 0)
		return -1;
	return read_only ? mount_make_read_only(folder, name) : 0;
}

/* Opens the folder, and leaves it open until `opened` is closed. */
static const char *hold(struct list *opened, const char *path)
{
	int *fd = NEW(int);

	*fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	list_add(opened, fd);
	return *fd < 0 ? NULL : fd_path(*fd);
}

static const char *overlay_options(const struct mount *overlay, int scratch, struct list *opened)
{
	struct list lowers = {0};
	const char *changes = overlay->upper.changes, *work = overlay->upper.work;

	for (size_t i = 0; i <= overlay->beneath.count; i++) {
		const char *lower = hold(opened, i ? overlay->beneath.items[i - 1] : overlay->host);

		if (!lower)
			return NULL;
		list_add(&lowers, lower);
	}
	if (!changes) {
		changes = mkdtemp(format("%s/changes-XXXXXX", fd_path(scratch)));
		work = mkdtemp(format("%s/work-XXXXXX", fd_path(scratch)));
		if (!changes || !work || chmod(changes, 0755) < 0)
			return NULL;
	}
	if (!(changes = hold(opened, changes)) || !(work = hold(opened, work)))
		return NULL;
	/* Without "volatile", the unmount flushes the whole file system of the upper folder. */
	return format("lowerdir=%s,upperdir=%s,workdir=%s%s", text_join(&lowers, ":"), changes,
		      work, overlay->is_volatile ? ",volatile" : "");
}

int mount_overlay(int root, const struct mount *overlay, int scratch)
{
	unsigned long flags = overlay->kind == MOUNT_OVERLAY_READ_ONLY ? MS_RDONLY : 0;
	struct list opened = {0};
	const char *options = overlay_options(overlay, scratch, &opened);
	int result = -1;

	/* Kernels that let users mount overlays before 5.11 do not know userxattr. */
	if (options)
		result = mount_new(root, overlay->guest, "overlay", flags,
				   format("%s,userxattr", options));
	if (options && result < 0 && errno == EINVAL)
		result = mount_new(root, overlay->guest, "overlay", flags, options);
	LIST_EACH (int, fd, opened)
		fd_close(fd);
	return result;
}

struct pieces {
	int root;
	const char *host;
	const struct list *places;
};

static bool leads_to_place(const struct pieces *pieces, const char *path)
{
	LIST_EACH (const char, place, *pieces->places)
		if (path_below(place + 1, path))
			return true;
	return false;
}

static int add_piece(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct pieces *pieces = context;
	mode_t mode = entry->status.st_mode;

	if (S_ISLNK(mode) || leads_to_place(pieces, entry->path))
		return tree_copy_entry(entry, pieces->root, entry->path, err);
	if (mount_bind(pieces->root, entry->path, path_join(pieces->host, entry->path), true) < 0)
		return fail_errno(err, "cannot mount /%s", entry->path);
	return S_ISDIR(mode) ? TREE_SKIP : 0;
}

int mount_piecewise(int root, const char *host, const struct list *places, struct error *err)
{
	struct pieces pieces = {root, host, places};

	return tree_walk(AT_FDCWD, host, add_piece, &pieces, err);
}
