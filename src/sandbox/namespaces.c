#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/attempt.h"

pid_t namespaces_fork(struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;

	if (!attempt->modes.namespaces) {
		pid_t pid = fork();

		return pid < 0 ? fail_errno(err, "cannot start a process") : pid;
	}

	/* A user namespace for root too: in it, no mount of binfmt_misc can be the host's. */
	long flags = SIGCHLD | CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWUTS |
		     (attempt->modes.own_proc ? CLONE_NEWPID : 0) |
		     (plan->is_bare ? 0 : CLONE_NEWIPC) | (plan->shares_network ? 0 : CLONE_NEWNET);
	pid_t pid = (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);

	if (pid >= 0)
		return pid;
	/* ENOSPC here is a limit of the kernel's, and no full disk. */
	error_set(err, 0, "cannot make a user namespace: %s",
		  errno == ENOSPC ? "the limit on them is reached" : strerror(errno));
	return refuse(attempt, FEATURE_NAMESPACES);
}

static int write_own(const char *name, const char *text)
{
	AUTO_CLOSE int fd = open(format("/proc/self/%s", name), O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write(fd, text, strlen(text));
}

static int map_ids(uid_t uid, gid_t gid, uid_t outer_uid, gid_t outer_gid)
{
	if (write_own("setgroups", "deny") < 0 ||
	    write_own("uid_map", format("%u %u 1", uid, outer_uid)) < 0)
		return -1;
	return write_own("gid_map", format("%u %u 1", gid, outer_gid));
}

/* The files of binfmt_misc belong to id 0 of its namespace, and nobody can write them unless
 * that id is mapped. So set-up runs as 0, and the command in a namespace below. */
static bool sets_up_as_root(const struct attempt *attempt)
{
	return attempt->modes.exec == EXEC_BINFMT && (attempt->plan->uid || attempt->plan->gid);
}

static int raise_loopback(void)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_RUNNING};

	return fd < 0 ? -1 : ioctl(fd, SIOCSIFFLAGS, &request);
}

int namespaces_prepare(struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;
	bool as_root = sets_up_as_root(attempt);
	const char *step = NULL;

	if (map_ids(as_root ? 0 : plan->uid, as_root ? 0 : plan->gid, attempt->host_uid,
		    attempt->host_gid) < 0)
		step = "map ids";
	else if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		step = "mount";
	else if (plan->hostname && sethostname(plan->hostname, strlen(plan->hostname)) < 0)
		step = "set the host name";
	else if (!plan->shares_network && raise_loopback() < 0)
		step = "start the loopback network";
	if (!step)
		return 0;
	error_set(err, errno, "cannot %s in a user namespace", step);
	return refuse(attempt, FEATURE_NAMESPACES);
}

int namespaces_take_ids(struct attempt *attempt, struct error *err)
{
	const struct plan *plan = attempt->plan;

	/* A bare run's uid 0 may mount, which takes a mount namespace that the new one owns. */
	if (!sets_up_as_root(attempt) ||
	    (unshare(CLONE_NEWUSER | (plan->is_bare ? CLONE_NEWNS : 0)) == 0 &&
	     map_ids(plan->uid, plan->gid, 0, 0) == 0))
		return 0;
	error_set(err, errno, "cannot make the second user namespace that binfmt mode needs");
	return refuse(attempt, FEATURE_BINFMT);
}
