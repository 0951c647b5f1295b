#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/internal.h"

pid_t namespaces_fork(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	if (!sandbox->modes.namespaces) {
		pid_t pid = fork();

		return pid < 0 ? fail_errno(err, "cannot start a process") : pid;
	}

	/* A user namespace for root too: in it, no mount of binfmt_misc can be the host's. */
	long flags = SIGCHLD | CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWUTS |
		     (sandbox->modes.own_proc ? CLONE_NEWPID : 0) |
		     (plan->shares_ipc ? 0 : CLONE_NEWIPC) |
		     (plan->shares_network ? 0 : CLONE_NEWNET);
	pid_t pid = (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);

	if (pid >= 0)
		return pid;
	/* ENOSPC here means user.max_user_namespaces; error_set would advise freeing disk space. */
	error_set(err, 0, "cannot make a user namespace: %s",
		  errno == ENOSPC ? "the limit on them is reached" : strerror(errno));
	return refuse(sandbox, FEATURE_NAMESPACES);
}

static int map_ids(uid_t uid, gid_t gid, uid_t outer_uid, gid_t outer_gid)
{
	if (file_write(AT_FDCWD, "/proc/self/setgroups", "deny", 0) < 0 ||
	    file_write(AT_FDCWD, "/proc/self/uid_map", format("%u %u 1", uid, outer_uid), 0) < 0)
		return -1;
	return file_write(AT_FDCWD, "/proc/self/gid_map", format("%u %u 1", gid, outer_gid), 0);
}

/* The files of binfmt_misc belong to id 0 of its namespace, and nobody can write them unless
 * that id is mapped. So set-up runs as 0, and the command in a namespace below. */
static bool sets_up_as_root(const struct sandbox *sandbox)
{
	return sandbox->modes.exec == EXEC_BINFMT && (sandbox->plan->uid || sandbox->plan->gid);
}

static int raise_loopback(void)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_RUNNING};

	return fd < 0 ? -1 : ioctl(fd, SIOCSIFFLAGS, &request);
}

int namespaces_prepare(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	bool as_root = sets_up_as_root(sandbox);
	const char *step = NULL;

	if (map_ids(as_root ? 0 : plan->uid, as_root ? 0 : plan->gid, sandbox->host_uid,
		    sandbox->host_gid) < 0)
		step = "map ids";
	else if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		step = "mount";
	else if (plan->hostname && sethostname(plan->hostname, strlen(plan->hostname)) < 0)
		step = "set the host name";
	else if (!plan->shares_network && raise_loopback() < 0)
		step = "start the loopback network";
	if (!step)
		return 0;
	return refuse_errno(sandbox, FEATURE_NAMESPACES, err, "cannot %s in a user namespace",
			    step);
}

int namespaces_take_ids(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	/* Mounting takes a mount namespace that the command's own user namespace owns. */
	int flags = CLONE_NEWUSER | (plan->root_keeps_capabilities ? CLONE_NEWNS : 0);

	if (!sets_up_as_root(sandbox))
		return 0;
	if (unshare(flags) == 0 && map_ids(plan->uid, plan->gid, 0, 0) == 0)
		return 0;
	return refuse_errno(sandbox, FEATURE_BINFMT, err,
			    "cannot make the second user namespace that binfmt mode needs");
}
