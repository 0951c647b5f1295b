/* A folder on disk for a root that memory cannot hold.
 *
 * An overlay marks a removed folder with a user.* attribute. Before Linux 6.6 tmpfs has none: the
 * overlay mounts all the same, and then removing a folder of the box fails with EIO. So there the
 * changes go to disk. Where there is no overlay at all, --writable copies the whole root there. */
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "box/places.h"
#include "sandbox/mounts/mounts.h"

#define ATTRIBUTE "user.crossbox"

/* A memfd is a file on tmpfs. */
static bool tmpfs_has_attributes(void)
{
	AUTO_CLOSE int fd = memfd_create("probe", MFD_CLOEXEC);

	return fd < 0 || fgetxattr(fd, ATTRIBUTE, NULL, 0) >= 0 || errno != EOPNOTSUPP;
}

/* NFS and overlayfs have the attributes, and the kernel still refuses them as an upper folder. */
static bool serves_overlay(const char *folder)
{
	static const unsigned long local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
					      F2FS_SUPER_MAGIC};
	struct statfs status;

	if (statfs(folder, &status) < 0)
		return false;
	TABLE_EACH (type, local)
		if (*type == (unsigned long)status.f_type)
			return setxattr(folder, ATTRIBUTE, "", 0, 0) == 0;
	return false;
}

static const char *make_folder(bool for_overlay)
{
	const char *const parents[] = {getenv("TMPDIR"), "/var/tmp", "/tmp", store_folder()};
	struct statvfs status;

	TABLE_EACH (parent, parents) {
		if (!*parent || statvfs(*parent, &status) < 0 || (status.f_flag & ST_NOEXEC))
			continue;

		const char *folder = mkdtemp(path_join(path_absolute(*parent), "crossbox-XXXXXX"));

		if (folder && (!for_overlay || serves_overlay(folder)))
			return folder;
		if (folder)
			rmdir(folder);
	}
	return NULL;
}

/* The runner and init hold a pipe open. Once both have ended, in whatever way, a third process
 * removes the folder. */
static int start_cleaner(struct disk *disk, struct error *err)
{
	struct error failure;
	int ends[2];
	char byte;

	if (pipe2(ends, O_CLOEXEC) < 0 || (disk->cleaner = fork()) < 0) {
		error_set(err, errno, "cannot start a process");
		rmdir(disk->folder);
		return -1;
	}
	disk->in_use = ends[1];
	close(ends[disk->cleaner == 0]);
	if (disk->cleaner > 0)
		return 0;
	signals_block_all();
	setsid();
	if (read(ends[0], &byte, 1) == 0 && tree_remove(AT_FDCWD, disk->folder, &failure) < 0)
		notice("warning: %s is left behind: %s", disk->folder, failure.text);
	_exit(0);
}

static int copy_entry(const struct tree_entry *entry, void *copy, struct error *err)
{
	if (equal(entry->path, &TOOLS_FOLDER[1]))
		return TREE_SKIP;
	return tree_copy_entry(entry, *(int *)copy, entry->path, err);
}

static int copy_root(struct sandbox *sandbox, struct error *err)
{
	struct disk *disk = &sandbox->disk;
	const char *source = root_source(sandbox);

	if (!disk->folder) {
		disk->folder = make_folder(false);
		if (!disk->folder)
			return fail(err,
				    "--writable: found no place for a copy of the box\n"
				    "set TMPDIR to a folder that can be written, without noexec");
		if (start_cleaner(disk, err) < 0)
			return -1;
	}
	disk->copy = path_join(disk->folder, path_base(source));

	AUTO_CLOSE int copy =
		folder_make(disk->copy) < 0 ? -1 : open(disk->copy, O_PATH | O_CLOEXEC);

	if (copy < 0 || chmod(disk->copy, 0755) < 0)
		return fail_errno(err, "cannot make %s", disk->copy);
	if (tree_walk(AT_FDCWD, source, copy_entry, &copy, err) < 0)
		return advise(err, "--writable copies the box to %s; TMPDIR can name another place",
			      path_folder(disk->folder));
	return 0;
}

int disk_prepare(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	struct disk *disk = &sandbox->disk;
	struct modes *modes = &sandbox->modes;

	if (!modes->namespaces || plan->upper.changes)
		return 0;
	if (modes->overlay && !disk->folder && plan->changes_much &&
	    (disk->folder = make_folder(true)))
		return start_cleaner(disk, err);
	if (modes->overlay && !disk->folder && !tmpfs_has_attributes()) {
		/* On a disk nothing would hold the changes to --tmpfs-size. */
		disk->folder = plan->limits.tmpfs ? NULL : make_folder(true);
		if (disk->folder)
			return start_cleaner(disk, err);
		modes->overlay = !plan->needs_writable_root;
		disk->is_missed = modes->overlay;
	}
	if (modes->overlay || !plan->needs_writable_root || disk->copy)
		return 0;
	return copy_root(sandbox, err);
}

void disk_release(struct disk *disk)
{
	if (disk->cleaner <= 0)
		return;
	close(disk->in_use);
	process_wait(disk->cleaner);
}
