#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "sandbox/confine/confine.h"

static const struct {
	long flag;
	const char *name;
} kinds[] = {{CLONE_NEWUSER, "user"}, {CLONE_NEWNS, "mnt"},  {CLONE_NEWUTS, "uts"},
	     {CLONE_NEWPID, "pid"},   {CLONE_NEWIPC, "ipc"}, {CLONE_NEWNET, "net"}};

static pid_t clone_with(long flags)
{
	return (pid_t)syscall(SYS_clone, flags | SIGCHLD, NULL, NULL, NULL, NULL);
}

/* The kernel does not say which kind it could not make, so they are added one at a time. Returns
 * COUNT_OF(kinds) if all can be made by now. */
static size_t find_failing_kind(long flags)
{
	long so_far = 0;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (!(flags & kinds[i].flag))
			continue;
		so_far |= kinds[i].flag;

		pid_t pid = clone_with(so_far);

		if (pid == 0)
			_exit(0);
		if (pid < 0)
			return i;
		process_wait(pid);
	}
	return COUNT_OF(kinds);
}

static int explain_failure(struct sandbox *sandbox, long flags, struct error *err)
{
	if (errno != ENOSPC && !is_refusal(errno))
		return fail_errno(err, "cannot start a process in new namespaces");

	size_t kind = find_failing_kind(flags);
	int code = errno;

	if (kind == COUNT_OF(kinds))
		return fail(err,
			    "cannot make namespaces: for a moment too many were in use\ntry again");

	bool is_network = kinds[kind].flag == CLONE_NEWNET;
	enum feature feature = is_network ? FEATURE_NETWORK : FEATURE_NAMESPACES;
	const char *name = kinds[kind].name;

	if (code != ENOSPC) {
		error_set(err, code, "cannot make a %s namespace", name);
		return refuse(sandbox, feature, err);
	}

	/* ENOSPC is the answer both to a limit of 0 and to one that is used up. In a container the
	 * limit may be the host's, which cannot be read: ours then shows the default. A wrong
	 * guess may cost only the network namespace, for which a filter stands in. */
	const char *limit = file_read_text(format("/proc/sys/user/max_%s_namespaces", name), 64);

	error_set(err, 0, "cannot make a %s namespace: the limit on them is reached", name);
	if (equal(limit, "0\n") || (is_network && equal(limit, format("%d\n", INT_MAX))))
		return refuse(sandbox, feature, err);
	return advise(
		err,
		"wait for other runs to end, or have the sysctl user.max_%s_namespaces raised\n"
		"or run with --isolation=none",
		name);
}

pid_t namespaces_fork(struct sandbox *sandbox, struct error *err)
{
	if (!sandbox->modes.namespaces) {
		pid_t pid = fork();

		return pid < 0 ? fail_errno(err, "cannot start a process") : pid;
	}

	/* A user namespace for root too: in it, no mount of binfmt_misc can be the host's. */
	long flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWUTS |
		     (sandbox->modes.own_proc ? CLONE_NEWPID : 0) |
		     (sandbox->plan->shares_ipc ? 0 : CLONE_NEWIPC) |
		     (sandbox->modes.own_network ? CLONE_NEWNET : 0);
	pid_t pid = clone_with(flags);

	return pid < 0 ? explain_failure(sandbox, flags, err) : pid;
}

int namespaces_map_others(struct sandbox *sandbox, int process, struct error *err)
{
	struct superuser *root = &sandbox->superuser;

	root->maps_others = file_write(process, "uid_map", root->uid_map, 0) == 0;
	if (root->maps_others ? file_write(process, "gid_map", root->gid_map, 0) < 0
			      : !is_refusal(errno))
		return refuse_errno(sandbox, FEATURE_NAMESPACES, err,
				    "cannot map ids in a user namespace");
	message_send(sandbox->channel, MESSAGE_GO, root->maps_others, -1);
	return 0;
}

/* Only a process outside can map more than one id. It gets our folder in /proc, since the number
 * that it knows us by may be of another PID namespace. */
static int ask_for_maps(struct sandbox *sandbox, struct error *err)
{
	AUTO_CLOSE int self = open("/proc/self", O_PATH | O_CLOEXEC);
	struct message answer;

	if (self < 0 || message_send(sandbox->channel, MESSAGE_MAP, 0, self) < 0)
		return refuse_errno(sandbox, FEATURE_NAMESPACES, err,
				    "cannot map ids in a user namespace");
	if (!message_receive(sandbox->channel, &answer))
		return fail(err, "the runner has gone");
	sandbox->superuser.maps_others = answer.value;
	return 0;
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
	return sandbox->modes.exec == EXEC_BINFMT && !sandbox->superuser.maps_others &&
	       (sandbox->plan->uid || sandbox->plan->gid);
}

int network_raise_loopback(void)
{
	AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_RUNNING};

	return fd < 0 ? -1 : ioctl(fd, SIOCSIFFLAGS, &request);
}

int namespaces_prepare(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	if (sandbox->superuser.maps_others && ask_for_maps(sandbox, err) < 0)
		return -1;

	bool as_root = sets_up_as_root(sandbox);
	const char *step = NULL;

	if (!sandbox->superuser.maps_others &&
	    map_ids(as_root ? 0 : plan->uid, as_root ? 0 : plan->gid, sandbox->host_uid,
		    sandbox->host_gid) < 0)
		step = "map ids";
	else if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		step = "mount";
	else if (plan->hostname && sethostname(plan->hostname, strlen(plan->hostname)) < 0)
		step = "set the host name";
	if (step)
		return refuse_errno(sandbox, FEATURE_NAMESPACES, err,
				    "cannot %s in a user namespace", step);
	if (sandbox->modes.own_network && network_raise_loopback() < 0)
		return refuse_errno(sandbox, FEATURE_NETWORK, err,
				    "cannot start the loopback network in a user namespace");
	return 0;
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
	/* Trace mode needs no second one and isolates as well, so a limit may lead there too. */
	error_set(err, errno == ENOSPC ? 0 : errno,
		  "cannot make the second user namespace that binfmt mode needs");
	return refuse(sandbox, FEATURE_BINFMT, err);
}
