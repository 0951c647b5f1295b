/* The box's root: its layers, its own /proc, /dev and /tmp, and the caller's mounts. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "box/places.h"
#include "sandbox/attempt.h"
#include "sandbox/mounts.h"

#define BINFMT_FOLDER TOOLS_RUN "/binfmt"
#define SYSTEM_FOLDERS "/|/usr|/usr/bin|/usr/lib|/bin|/lib|/etc|/proc|/dev|/sys"

enum { NOBODY = 65534 };
static const unsigned long PLAIN = MS_NOSUID | MS_NODEV;

struct site {
	struct attempt *attempt;
	const struct plan *plan;
	const char *lower;
	int scratch, root;
};

static const char *tmpfs_options(const struct plan *plan, const char *mode)
{
	return plan->limits.tmpfs
		       ? format("mode=%s,size=%llu", mode, (unsigned long long)plan->limits.tmpfs)
		       : format("mode=%s", mode);
}

/* The root is built on a tmpfs over a folder that no mount's source lies in. */
static int open_scratch(struct site *site, struct error *err)
{
	const char *folder =
		site->plan->view ? path_join(site->plan->view, VIEW_ROOT TOOLS_RUN) : "/dev/pts";

	if (mount("tmpfs", folder, "tmpfs", PLAIN, tmpfs_options(site->plan, "755")) < 0 ||

	    (site->scratch = open(folder, O_PATH | O_CLOEXEC)) < 0) {
		error_set(err, errno, "cannot mount in a user namespace");
		return refuse(site->attempt, FEATURE_NAMESPACES);
	}
	return 0;
}

/* Every path in the root that set-up makes or replaces, with the root's links resolved. */
static struct list places_to_make(const struct site *site)
{
	AUTO_CLOSE int lower = open(site->lower, O_PATH | O_CLOEXEC);
	struct list wanted = {0}, places = {0};
	char resolved[PATH_MAX];

	LIST_ADD(&wanted, "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/resolv.conf");
	if (!site->plan->is_bare)
		list_add(&wanted, path_join(plan_home(site->plan), "."));
	LIST_EACH (const struct mount, mount, &site->plan->mounts)
		list_add(&wanted, mount->guest);
	LIST_EACH (const char, path, &wanted)
		if (inroot_resolve(lower, path_folder(path), resolved) == 0)
			list_add(&places, path_join(resolved, path_base(path)));
	return places;
}

/* In a store of another user or group we could not make anything in a lower folder. A folder of
 * the same name in the upper layer makes the merged one ours. */
static void claim_folders(const struct site *site, const char *changes)
{
	struct stat status;

	/* A stranger's files show as nobody's, and we may be nobody ourselves. */
	if (stat(site->lower, &status) < 0 ||
	    (status.st_uid == geteuid() && status.st_gid == getegid() && status.st_uid != NOBODY &&
	     status.st_gid != NOBODY))
		return;

	AUTO_CLOSE int upper = open(changes, O_PATH | O_CLOEXEC);
	struct list places = places_to_make(site);

	LIST_EACH (const char, place, &places) {
		int made = inroot_make_folder(upper, path_folder(place));

		fd_close(&made);
	}
}

static int mount_root_overlay(struct site *site, struct error *err)
{
	struct mount overlay = {MOUNT_OVERLAY, site->lower, "/root", .upper = site->plan->upper};

	if (!overlay.upper.changes) {
		overlay.upper.changes = path_join(fd_path(site->scratch), "changes");
		overlay.upper.work = path_join(fd_path(site->scratch), "work");
		if (mkdir(overlay.upper.changes, 0755) < 0 || mkdir(overlay.upper.work, 0755) < 0)
			return fail_errno(err, "cannot make the root's upper folder");
	}
	claim_folders(site, overlay.upper.changes);
	if (mount_overlay(site->scratch, &overlay, site->scratch) == 0)
		return 0;
	error_set(err, errno, "cannot mount an overlay on %s", site->lower);
	if (site->plan->upper.changes)
		error_add_line(
			err,
			"a folder that keeps changes must be on a local disk, not on overlayfs or NFS");
	return refuse(site->attempt, FEATURE_OVERLAY);
}

static int mount_layers(struct site *site, struct error *err)
{
	bool has_overlay = site->attempt->modes.overlay;

	if (has_overlay && mount_root_overlay(site, err) < 0)
		return -1;
	/* Unbindable, so that a bind of a folder above the store does not hold the root again. */
	if ((!has_overlay && mount_new(site->scratch, "/root", "tmpfs", PLAIN,
				       tmpfs_options(site->plan, "755")) < 0) ||
	    (site->root = openat(site->scratch, "root", O_PATH | O_CLOEXEC)) < 0 ||
	    mount(NULL, fd_path(site->root), NULL, MS_UNBINDABLE, NULL) < 0)
		return fail_errno(err, "cannot mount the root");
	if (has_overlay)
		return 0;

	struct list places = places_to_make(site);

	return mount_piecewise(site->root, site->lower, &places, err);
}

static int mount_tools(struct site *site, struct error *err)
{
	const struct plan *plan = site->plan;

	if (!plan->view)
		return 0;
	if ((plan->root && mount_bind(site->root, TOOLS_FOLDER,
				      path_join(plan->view, VIEW_ROOT TOOLS_FOLDER), true) < 0) ||
	    mount_new(site->root, TOOLS_RUN, "tmpfs", PLAIN, "mode=755") < 0)
		return fail_errno(err, "cannot mount " TOOLS_FOLDER);
	site->attempt->run_folder = TOOLS_RUN;
	if (site->attempt->modes.exec != EXEC_BINFMT)
		return 0;
	return binfmt_mount(site->attempt, site->root, BINFMT_FOLDER, err);
}

static int mount_proc(struct site *site, struct error *err)
{
	/* The kernel lets the host's root write these without any capability. */
	static const char *const controls[] = {"/proc/sys", "/proc/sysrq-trigger",
					       "/proc/irq", "/proc/bus",
					       "/proc/fs",  "/proc/acpi"};

	if (!site->attempt->modes.own_proc) {
		if (mount_bind(site->root, "/proc", "/proc", false) < 0)
			return fail_errno(err, "cannot mount /proc");
	} else if (mount_new(site->root, "/proc", "proc", PLAIN | MS_NOEXEC, NULL) < 0) {
		error_set(err, errno, "cannot mount a new /proc");
		return refuse(site->attempt, FEATURE_PROC);
	}
	if (site->attempt->host_uid != 0 || site->plan->is_bare)
		return 0;
	TABLE_EACH (control, controls)
		if (faccessat(site->root, *control + 1, F_OK, 0) == 0 &&
		    mount_bind(site->root, *control, path_join(fd_path(site->root), *control),
			       true) < 0)
			return fail_errno(err, "cannot make %s read-only", *control);
	return 0;
}

static int mount_devices(const struct site *site, struct error *err)
{
	static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
					      "/dev/random", "/dev/urandom", "/dev/tty"};
	static const char *const links[][2] = {
		{"fd", "/proc/self/fd"},       {"stdin", "/proc/self/fd/0"},
		{"stdout", "/proc/self/fd/1"}, {"stderr", "/proc/self/fd/2"},
		{"ptmx", "pts/ptmx"},
	};

	if (mount_new(site->root, "/dev", "tmpfs", MS_NOSUID, tmpfs_options(site->plan, "755")) <
		    0 ||
	    mount_new(site->root, "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
		      "newinstance,ptmxmode=0666,mode=620") < 0)
		return fail_errno(err, "cannot mount /dev");

	AUTO_CLOSE int dev = inroot_open(site->root, "/dev", O_PATH, 0);

	TABLE_EACH (device, devices)
		if (path_exists(*device) && mount_bind(site->root, *device, *device, false) < 0)
			return fail_errno(err, "cannot mount %s", *device);
	TABLE_EACH (link, links)
		if (symlinkat((*link)[1], dev, (*link)[0]) < 0)
			return fail_errno(err, "cannot make /dev/%s", (*link)[0]);
	return mkdirat(dev, "shm", 01777) < 0 ? fail_errno(err, "cannot make /dev/shm") : 0;
}

static int mount_system(struct site *site, struct error *err)
{
	if (mount_proc(site, err) < 0 || mount_devices(site, err) < 0)
		return -1;
	if (site->plan->is_bare)
		return path_exists("/sys") && mount_bind(site->root, "/sys", "/sys", true) < 0
			       ? fail_errno(err, "cannot mount /sys")
			       : 0;
	if (mount_new(site->root, "/tmp", "tmpfs", PLAIN, tmpfs_options(site->plan, "1777")) < 0)
		return fail_errno(err, "cannot mount /tmp");
	return etc_describe(site->attempt, site->root, err);
}

/* A bind of the store must not carry the scratch along, or a box inside could not put an
 * overlay on its view. But an overlay of ours needs the scratch bindable. */
static void keep_scratch_from_binds(const struct site *site, bool keep)
{
	mount(NULL, fd_path(site->scratch), NULL, keep ? MS_UNBINDABLE : MS_PRIVATE, NULL);
}

static int mount_requested(const struct site *site, struct error *err)
{
	LIST_EACH (const struct mount, mount, &site->plan->mounts) {
		bool is_bind = mount->kind == MOUNT_WRITABLE || mount->kind == MOUNT_READ_ONLY;

		if (!site->plan->is_bare && text_matches(mount->guest, SYSTEM_FOLDERS) &&
		    equal(mount->guest, mount->host))
			return fail(err,
				    "the host's %s would hide the box's own\n"
				    "run crossbox from your project's folder",
				    mount->guest);
		keep_scratch_from_binds(site, is_bind);
		if (is_bind ? mount_bind(site->root, mount->guest, mount->host,
					 mount->kind == MOUNT_READ_ONLY) < 0
			    : mount_overlay(site->root, mount, site->scratch) < 0)
			return fail_errno(err, "cannot mount %s at %s", mount->host, mount->guest);
	}
	return 0;
}

static int switch_root(struct site *site, struct error *err)
{
	if (fchdir(site->root) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
	    umount2(".", MNT_DETACH) == 0 && chdir("/") == 0 &&
	    mount(NULL, "/", NULL, MS_PRIVATE, NULL) == 0)
		return 0;
	error_set(err, errno, "cannot change the root in a user namespace");
	return refuse(site->attempt, FEATURE_NAMESPACES);
}

int root_enter(struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;
	const char *tree = attempt->modes.exec == EXEC_WRAP ? VIEW_WRAPPED : VIEW_ROOT;
	struct site site = {attempt, plan, plan->root ? plan->root : path_join(plan->view, tree),
			    -1, -1};
	mode_t mask = umask(0);

	attempt->root = "";
	if (open_scratch(&site, err) < 0 || mount_layers(&site, err) < 0 ||
	    mount_tools(&site, err) < 0 || mount_system(&site, err) < 0 ||
	    mount_requested(&site, err) < 0 || switch_root(&site, err) < 0)
		return -1;
	close(site.scratch);
	close(site.root);
	umask(mask);
	/* The kernel opens the dispatcher at registration, and later passes on the name that it
	 * was given, so this comes once that name is the box's. */
	if (attempt->modes.exec == EXEC_BINFMT && binfmt_register(attempt, BINFMT_FOLDER, err) < 0)
		return -1;
	return namespaces_take_ids(attempt, err);
}
