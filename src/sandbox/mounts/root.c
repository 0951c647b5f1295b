/* Every mount of a box, in order: its layers, crossbox's tools, /proc, /dev and /tmp, and those
 * that the plan asks for. One that every box gets is a step of mount_system. */
#include <sys/mount.h>
#include <sys/syscall.h>

#include "box/places.h"
#include "sandbox/confine/confine.h"
#include "sandbox/exec/exec.h"
#include "sandbox/mounts/mounts.h"
#include "view/processors.h"

#define BINFMT_FOLDER TOOLS_RUN "/binfmt"
#define SYSTEM_FOLDERS "/|/usr|/usr/bin|/usr/lib|/bin|/lib|/etc|/proc|/dev|/sys"

enum { NOBODY = 65534 };
static const unsigned long PLAIN = MS_NOSUID | MS_NODEV;

struct new_root {
	struct sandbox *sandbox;
	const struct plan *plan;
	const char *lower; /* the layers, merged */
	int scratch, fd;
};

static const char *tmpfs_options(const struct plan *plan, const char *mode)
{
	return plan->limits.tmpfs
		       ? format("mode=%s,size=%llu", mode, (unsigned long long)plan->limits.tmpfs)
		       : format("mode=%s", mode);
}

/* The root is built on a tmpfs over a folder that no mount's source lies in. */
static int open_scratch(struct new_root *root, struct error *err)
{
	const char *folder =
		root->plan->view ? path_join(root->plan->view, VIEW_ROOT TOOLS_RUN) : "/dev/pts";

	if (mount("tmpfs", folder, "tmpfs", PLAIN, tmpfs_options(root->plan, "755")) == 0)
		root->scratch = open(folder, O_PATH | O_CLOEXEC);
	if (root->scratch < 0)
		return refuse_errno(root->sandbox, FEATURE_NAMESPACES, err,
				    "cannot mount in a user namespace");
	return 0;
}

/* Every path in the root that set-up makes or replaces, with the root's links resolved. */
static struct list places_to_make(const struct new_root *root)
{
	AUTO_CLOSE int lower = open(root->lower, O_PATH | O_CLOEXEC);
	struct list wanted = LIST_OF("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/resolv.conf");
	struct list places = {0};
	char resolved[PATH_MAX];

	if (root->sandbox->environment.certificates.count)
		list_add(&wanted, CERTIFICATES_PLACE);
	if (!root->plan->shows_sys)
		list_add(&wanted, PROCESSORS_PLACE);
	list_append(&wanted, root->plan->gpu.facts);
	if (!root->plan->keeps_etc)
		list_add(&wanted, path_join(plan_home(root->plan), "."));
	LIST_EACH (const struct mount, mount, root->plan->mounts)
		list_add(&wanted, mount->guest);
	LIST_EACH (const char, path, wanted)
		if (inroot_resolve(lower, path_folder(path), resolved) == 0)
			list_add(&places, path_join(resolved, path_base(path)));
	return places;
}

/* In a store of another user or group we could not make anything in a lower folder. A folder of
 * the same name in the upper layer makes the merged one ours. */
static void claim_folders(const struct new_root *root, const char *changes)
{
	struct stat status;

	if (stat(root->lower, &status) < 0)
		return;
	/* Ids that our namespace does not map read as 65534. If we are that user ourselves, a
	 * stranger's files look like ours, so only other ids prove anything. */
	if (status.st_uid == geteuid() && status.st_gid == getegid() && status.st_uid != NOBODY &&
	    status.st_gid != NOBODY)
		return;

	AUTO_CLOSE int upper = open(changes, O_PATH | O_CLOEXEC);

	LIST_EACH (const char, place, places_to_make(root)) {
		int made = inroot_make_folder(upper, path_folder(place));

		fd_close(&made);
	}
}

static int mount_root_overlay(struct new_root *root, struct error *err)
{
	struct mount overlay = {MOUNT_OVERLAY, root->lower, "/root", .upper = root->plan->upper};

	if (!overlay.upper.changes) {
		const char *disk = root->sandbox->disk.folder;
		/* A volatile overlay cannot be mounted twice, so each try has folders of its own.
		 */
		const char *folder =
			disk ? mkdtemp(path_join(disk, "XXXXXX")) : fd_path(root->scratch);

		if (folder)
			overlay.upper = (struct upper){path_join(folder, "changes"),
						       path_join(folder, "work")};
		overlay.is_volatile = disk != NULL;
		if (!folder || mkdir(overlay.upper.changes, 0755) < 0 ||
		    mkdir(overlay.upper.work, 0755) < 0)
			return fail_errno(err, "cannot make the root's upper folder");
	}
	claim_folders(root, overlay.upper.changes);
	if (mount_overlay(root->scratch, &overlay, root->scratch) == 0)
		return 0;
	error_set(err, errno, "cannot mount an overlay on %s", root->lower);
	if (root->plan->upper.changes)
		error_add_line(
			err,
			"a folder that keeps changes must be on a local disk, not on overlayfs or NFS");
	return refuse(root->sandbox, FEATURE_OVERLAY, err);
}

static int mount_layers(struct new_root *root, struct error *err)
{
	bool has_overlay = root->sandbox->modes.overlay;
	const char *copy = root->sandbox->disk.copy;
	int result = 0;

	if (has_overlay && mount_root_overlay(root, err) < 0)
		return -1;
	if (copy)
		result = mount_bind(root->scratch, "/root", copy, false);
	else if (!has_overlay)
		result = mount_new(root->scratch, "/root", "tmpfs", PLAIN,
				   tmpfs_options(root->plan, "755"));
	if (result == 0)
		root->fd = openat(root->scratch, "root", O_PATH | O_CLOEXEC);
	/* The new root lies below the store. A recursive bind of a folder above that, such as HOME,
	 * would hold a copy of the whole root again, unless the root is unbindable. */
	if (root->fd < 0 || mount(NULL, fd_path(root->fd), NULL, MS_UNBINDABLE, NULL) < 0)
		return fail_errno(err, "cannot mount the root");
	if (has_overlay || copy)
		return 0;

	struct list places = places_to_make(root);

	return mount_piecewise(root->fd, root->lower, &places, err);
}

int binfmt_mount(struct sandbox *sandbox, int root, const char *folder, struct error *err)
{
	if (mount_new(root, folder, "binfmt_misc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0)
		return 0;
	return refuse_errno(sandbox, FEATURE_BINFMT, err, "cannot mount a private binfmt_misc");
}

static int mount_tools(struct new_root *root, struct error *err)
{
	const struct plan *plan = root->plan;

	if (!plan->view)
		return 0;
	/* The server of --cache runs what lies there. */
	if (((plan->root || root->sandbox->disk.copy || plan->settings.has_cache) &&
	     mount_bind(root->fd, TOOLS_FOLDER, path_join(plan->view, VIEW_ROOT TOOLS_FOLDER),
			true) < 0) ||
	    (plan->pairs && mount_bind(root->fd, TOOLS_PAIRS, plan->pairs, true) < 0) ||
	    mount_new(root->fd, TOOLS_RUN, "tmpfs", PLAIN, "mode=755") < 0)
		return fail_errno(err, "cannot mount " TOOLS_FOLDER);
	root->sandbox->run_folder = TOOLS_RUN;
	if (root->sandbox->modes.exec != EXEC_BINFMT)
		return 0;
	return binfmt_mount(root->sandbox, root->fd, BINFMT_FOLDER, err);
}

/* The kernel lets the host's root write /proc/sys and the like without any capability, and a new
 * mode or owner of any entry shows in every /proc. Only the processes' folders stay writable. */
static int protect_proc(const struct new_root *root, struct error *err)
{
	int fd = inroot_open(root->fd, "/proc", O_RDONLY | O_DIRECTORY), result = 0;
	DIR *proc = fd < 0 ? NULL : fdopendir(fd);

	if (!proc)
		return fail_errno(err, "cannot list /proc");
	for (struct dirent *entry; result == 0 && (entry = readdir(proc));) {
		if (entry->d_type == DT_LNK || strchr(".0123456789", entry->d_name[0]))
			continue;
		if (mount_bind(fd, entry->d_name, path_join(fd_path(fd), entry->d_name), true) < 0)
			result = fail_errno(err, "cannot make /proc/%s read-only", entry->d_name);
	}
	closedir(proc);
	return result;
}

static int mount_proc(struct new_root *root, struct error *err)
{
	if (!root->sandbox->modes.own_proc) {
		if (mount_bind(root->fd, "/proc", "/proc", false) < 0)
			return fail_errno(err, "cannot mount /proc");
	} else if (mount_new(root->fd, "/proc", "proc", PLAIN | MS_NOEXEC, NULL) < 0) {
		return refuse_errno(root->sandbox, FEATURE_PROC, err, "cannot mount a new /proc");
	}
	if (root->sandbox->host_uid != 0 || root->plan->allows_proc_writes)
		return 0;
	return protect_proc(root, err);
}

static int mount_devices(const struct new_root *root, struct error *err)
{
	static const char *const devices[] = {BOX_DEVICES};
	static const char *const links[][2] = {BOX_DEVICE_LINKS, {"ptmx", "pts/ptmx"}};

	if (mount_new(root->fd, "/dev", "tmpfs", MS_NOSUID, tmpfs_options(root->plan, "755")) < 0 ||
	    mount_new(root->fd, "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
		      "newinstance,ptmxmode=0666,mode=620") < 0)
		return fail_errno(err, "cannot mount /dev");

	AUTO_CLOSE int dev = inroot_open(root->fd, "/dev", O_PATH);

	/* On a read-only mount a device can be written, but root cannot change its mode or owner.
	 */
	TABLE_EACH (device, devices)
		if (path_exists(*device) &&
		    mount_device(dev, *device, root->sandbox->host_uid == 0) < 0)
			return fail_errno(err, "cannot mount %s", *device);
	TABLE_EACH (link, links)
		if (symlinkat((*link)[1], dev, (*link)[0]) < 0)
			return fail_errno(err, "cannot make /dev/%s", (*link)[0]);

	unsigned long long size = root->plan->limits.shared_memory;

	if (mkdirat(dev, "shm", 01777) < 0 ||
	    (size &&
	     mount_new(dev, "shm", "tmpfs", PLAIN, format("mode=1777,size=%llu", size)) < 0))
		return fail_errno(err, "cannot make /dev/shm");
	return 0;
}

const char *processors_folder(const struct plan *plan, const char *spare, struct error *err)
{
	const struct processors *processors =
		processors_find(plan->settings.cpu_arch, plan->settings.cpu);
	const char *folder = plan->view ? processors_keep(plan->view, processors) : NULL;

	if (folder)
		return folder;
	folder = path_join(spare, "processors");
	if (mkdir(folder, 0755) == 0 && processors_write(folder, processors) == 0)
		return folder;
	error_set(err, errno, "cannot describe the processors in " PROCESSORS_PLACE);
	return NULL;
}

/* Of the host's /sys, a box gets only a description of processors that is made up. */
static int mount_sys(const struct new_root *root, struct error *err)
{
	const struct plan *plan = root->plan;

	if (plan->shows_sys) {
		if (path_exists("/sys") && mount_bind(root->fd, "/sys", "/sys", true) < 0)
			return fail_errno(err, "cannot mount /sys");
		return 0;
	}

	const char *folder = processors_folder(plan, fd_path(root->scratch), err);

	if (!folder)
		return -1;
	if (mount_bind(root->fd, PROCESSORS_PLACE, folder, true) < 0)
		return fail_errno(err, "cannot mount " PROCESSORS_PLACE);
	return 0;
}

/* The root is unbindable but for this. */
static int bind_within(const struct new_root *root, const char *guest, int folder)
{
	if (mount(NULL, fd_path(root->fd), NULL, MS_PRIVATE, NULL) < 0 ||
	    mount_bind(root->fd, guest, fd_path(folder), false) < 0)
		return -1;
	return mount(NULL, fd_path(root->fd), NULL, MS_UNBINDABLE, NULL);
}

/* boundary.c asks an overlay what has been sought in it, and a tmpfs does not remember. So the
 * folders around the project are made in the root, also those that /tmp is going to cover. */
static int mount_tmp(const struct new_root *root, struct error *err)
{
	const struct plan *plan = root->plan;
	const char *fence = root->sandbox->boundary.fence;
	bool holds_project = plan->project && equal(path_folder(plan->project), "/tmp") &&
			     !plan->upper.changes && !plan->limits.tmpfs;
	AUTO_CLOSE int kept = fence || holds_project
				      ? inroot_make_folder(root->fd, fence ? fence : "/tmp/own")
				      : -1;

	if (holds_project && kept >= 0 && chmod(fd_path(kept), 01777) == 0)
		return bind_within(root, "/tmp", kept) < 0 ? fail_errno(err, "cannot mount /tmp")
							   : 0;
	if (!plan->keeps_tmp &&
	    mount_new(root->fd, "/tmp", "tmpfs", PLAIN, tmpfs_options(plan, "1777")) < 0)
		return fail_errno(err, "cannot mount /tmp");
	if (fence && (kept < 0 ? mount_new(root->fd, fence, "tmpfs", PLAIN, "mode=755")
			       : bind_within(root, fence, kept)) < 0)
		return fail_errno(err, "cannot mount %s", fence);
	return 0;
}

/* The store keeps no modes, and a program may become another user, as apt does. This fails in a
 * root that is read-only, where it does not matter. */
static void open_tmp_to_all(const struct new_root *root)
{
	LIST_EACH (const char, path, LIST_OF("/tmp", "/var/tmp")) {
		AUTO_CLOSE int folder = inroot_open(root->fd, path, O_PATH | O_DIRECTORY);

		if (folder >= 0)
			chmod(fd_path(folder), 01777);
	}
}

static int mount_system(struct new_root *root, struct error *err)
{
	if (root->sandbox->superuser.maps_others && root->plan->acts_as_root && !root->plan->root)
		open_tmp_to_all(root);
	if (mount_proc(root, err) < 0 || mount_devices(root, err) < 0 || mount_sys(root, err) < 0 ||
	    mount_tmp(root, err) < 0 ||
	    certificates_place(&root->sandbox->environment, root->fd, root->fd, err) < 0)
		return -1;
	return root->plan->keeps_etc
		       ? 0
		       : etc_write(&root->sandbox->environment,
				   !root->sandbox->superuser.maps_others, root->fd, root->fd, err);
}

/* The scratch lies in the store, so a recursive bind of the store would carry it along, and the
 * kernel refuses a box inside this one an overlay on a view with a mount in it. So the scratch is
 * unbindable during a bind; not during an overlay, whose upper folder must be on a bindable mount.
 */
static int mount_one(const struct new_root *root, const struct mount *wanted)
{
	bool is_bind = wanted->kind == MOUNT_WRITABLE || wanted->kind == MOUNT_READ_ONLY;

	mount(NULL, fd_path(root->scratch), NULL, is_bind ? MS_UNBINDABLE : MS_PRIVATE, NULL);
	if (is_bind)
		return mount_bind(root->fd, wanted->guest, wanted->host,
				  wanted->kind == MOUNT_READ_ONLY);
	return mount_overlay(root->fd, wanted, root->scratch);
}

int mount_check(const struct plan *plan, const struct mount *mount, struct error *err)
{
	if (plan->allows_system_binds || !text_matches(mount->guest, SYSTEM_FOLDERS) ||
	    !equal(mount->guest, mount->host))
		return 0;
	return fail(err,
		    "the host's %s would hide the box's own\n"
		    "run crossbox from your project's folder",
		    mount->guest);
}

static int mount_requested(const struct new_root *root, struct error *err)
{
	const char *fence = root->sandbox->boundary.fence;
	struct list mounts = gpu_mounts(root->plan);

	list_append(&mounts, root->plan->mounts);
	LIST_EACH (const struct mount, mount, mounts) {
		if (mount_check(root->plan, mount, err) < 0)
			return -1;
		if (mount_one(root, mount) < 0)
			return fail_errno(err, "cannot mount %s at %s", mount->host, mount->guest);
	}
	return fence && mount_seal(root->fd, fence) < 0
		       ? fail_errno(err, "cannot make %s read-only", fence)
		       : 0;
}

/* With "." for both folders, pivot_root stacks the old root on the new one, from where it is
 * unmounted. That needs no folder for it in a root that may be read-only. */
static int switch_root(struct new_root *root, struct error *err)
{
	if (fchdir(root->fd) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
	    umount2(".", MNT_DETACH) == 0 && chdir("/") == 0 &&
	    mount(NULL, "/", NULL, MS_PRIVATE, NULL) == 0)
		return 0;
	return refuse_errno(root->sandbox, FEATURE_NAMESPACES, err,
			    "cannot change the root in a user namespace");
}

const char *root_source(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	const char *tree =
		is_outside(plan) && sandbox->modes.exec == EXEC_WRAP ? VIEW_WRAPPED : VIEW_ROOT;

	return plan->root ? plan->root : path_join(plan->view, tree);
}

int root_enter(struct sandbox *sandbox, struct error *err)
{
	struct new_root root = {sandbox, sandbox->plan, root_source(sandbox), -1, -1};
	mode_t mask = umask(0);

	sandbox->root = "";
	if (open_scratch(&root, err) < 0 || mount_layers(&root, err) < 0 ||
	    mount_tools(&root, err) < 0 || mount_system(&root, err) < 0 ||
	    mount_requested(&root, err) < 0 || switch_root(&root, err) < 0)
		return -1;
	close(root.scratch);
	close(root.fd);
	umask(mask);
	/* The kernel opens the dispatcher at registration, and later passes on the name that it
	 * was given, so this comes once that name is the box's. */
	if (sandbox->modes.exec == EXEC_BINFMT && binfmt_register(sandbox, BINFMT_FOLDER, err) < 0)
		return -1;
	return namespaces_take_ids(sandbox, err);
}
