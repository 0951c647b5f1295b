/* The namespaces that buildah runs in. */
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "box/places.h"
#include "build/internal.h"
#include "sandbox/sandbox.h"

#define FATAL SIGINT, SIGTERM, SIGHUP, SIGQUIT

static volatile sig_atomic_t interruption;

const char *builds_path(const char *below)
{
	return format("%s/" BUILDS "/%s", store_folder(), below);
}

bool builder_is_interrupted(void)
{
	return interruption;
}

/* A failed try loses the shared lock. */
bool builder_is_alone(const struct builder *builder)
{
	if (flock(builder->guard, LOCK_EX | LOCK_NB) == 0)
		return true;
	flock(builder->guard, LOCK_SH);
	return false;
}

/* We are the first process of the namespace, so all others are ours. */
static void end_others(int signal)
{
	interruption = signal;
	kill(-1, SIGKILL);
}

/* buildah keeps the folders of `RUN --mount=type=cache` in its TMPDIR, under the caller's id. */
static int mount_own(const struct builder *builder, uid_t caller, struct error *err)
{
	const char *caches = format("%s/buildah-cache-%u", builder->temporary, caller);

	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		return fail_errno(
			err,
			"cannot mount a new /proc, which a build needs\nsee `crossbox doctor`");
	if (mkdir(caches, 0700) < 0 || folder_make(builds_path(BUILDS_MOUNTS)) < 0 ||
	    mount(builds_path(BUILDS_MOUNTS), caches, NULL, MS_BIND, NULL) < 0)
		return fail_errno(err, "cannot mount %s", caches);
	return 0;
}

static _Noreturn void work_inside(struct builder *builder, uid_t caller, builder_work *work,
				  const void *context)
{
	const sigset_t fatal = SIGNAL_SET(FATAL);
	struct error err = {0};
	int status = -1;

	for (const int *number = (const int[]){FATAL, 0}; *number; number++)
		signal(*number, end_others);
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	builder->guard = open(builder->folder, O_RDONLY | O_CLOEXEC);
	flock(builder->guard, LOCK_SH);
	if (mount_own(builder, caller, &err) == 0) {
		status = buildah_configure(builder, &err) < 0 || interruption
				 ? -1
				 : work(builder, context, &err);
		descendants_end(true);
		sigprocmask(SIG_BLOCK, &fatal, NULL);
		images_tidy(builder, builder_is_alone(builder));
	}
	fflush(stdout);
	/* Not all in it is the caller's. */
	LIST_EACH (const struct mntent, each, mounts_read(MOUNT_TABLE))
		if (path_below(each->mnt_dir, builder->temporary))
			umount2(each->mnt_dir, MNT_DETACH);
	tree_remove(AT_FDCWD, builder->temporary, IGNORED);
	_exit(interruption ? STATUS_SIGNAL + interruption
	      : status < 0 ? error_report(&err)
			   : status);
}

static int await(pid_t child)
{
	const sigset_t waited = SIGNAL_SET(FATAL, SIGCHLD);
	int status = 0, ended_by = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		int signal = sigwaitinfo(&waited, NULL);

		if (signal > 0 && signal != SIGCHLD)
			kill(child, ended_by = signal);
	}
	if (ended_by)
		process_end_as(ended_by);
	return exit_status_of(status);
}

static int start(struct builder *builder, builder_work *work, const void *context,
		 struct error *err)
{
	const sigset_t waited = SIGNAL_SET(FATAL, SIGCHLD);
	const uid_t caller = geteuid();
	sigset_t before;
	int gate[2];
	char byte = 0;

	if (pipe2(gate, O_CLOEXEC) < 0)
		return fail_errno(err, "cannot start a process");
	fflush(stdout);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &waited, &before);

	pid_t child =
		(pid_t)syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | SIGCHLD,
			       NULL, NULL, NULL, 0);

	close(gate[child == 0]);
	if (child < 0) {
		error_set(
			err, errno,
			"building and keeping images needs namespaces, and this machine refuses them");
		return advise(err, "%s\nsee `crossbox doctor`",
			      blocker_find(FEATURE_NAMESPACES).cause);
	}
	if (child == 0) {
		sigset_t children = SIGNAL_SET(SIGCHLD);

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_UNBLOCK, &children, NULL);
		if (read(gate[0], &byte, 1) != 1)
			_exit(STATUS_FAILED);
		work_inside(builder, caller, work, context);
	}

	int result = ids_map(child, err) < 0 ? -1 : fd_write(gate[1], &byte, 1);

	close(gate[1]);

	int status = await(child);

	sigprocmask(SIG_SETMASK, &before, NULL);
	if (result == 0 && status == STATUS_FAILED)
		*err = (struct error){0}; /* it has said why */
	return result < 0 || status == STATUS_FAILED ? -1 : status;
}

int builder_enter(bool offline, builder_work *work, const void *context, struct error *err)
{
	const char *place = getenv("TMPDIR");
	struct builder builder = {offline, .folder = builds_path("")};

	if (ids_check(err) < 0 || buildah_find(&builder, err) < 0)
		return -1;
	if (folder_make(store_folder()) < 0 || (mkdir(builder.folder, 0700) < 0 && errno != EEXIST))
		return fail_errno(
			err, "cannot make %s\nset CROSSBOX_STORE to a folder that you can write",
			builder.folder);
	/* Whole layers pass through it, and /tmp is often in memory. */
	builder.temporary = mkdtemp(format("%s/crossbox-build-XXXXXX",
					   path_absolute(place && *place ? place : "/var/tmp")));
	if (!builder.temporary)
		return fail_errno(
			err,
			"cannot make a temporary folder\nset TMPDIR to a folder that can be written");

	int status = start(&builder, work, context, err);

	rmdir(builder.temporary);
	return status;
}
