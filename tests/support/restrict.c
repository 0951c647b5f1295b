/* restrict PROFILE COMMAND...: runs a command on a machine that really refuses things.
 *
 *   no-binfmt, no-overlay  mounting that file system fails, as it does on an old kernel
 *   docker                 what Docker's default seccomp profile refuses of crossbox
 *   docker-no-ptrace       that, and ptrace
 *   docker-no-landlock     that, and Landlock
 *   no-ptrace              ptrace alone
 *   old-calls              newer calls are missing, so that proot 5.1 sees ones that it knows
 *   no-tmpfs-attributes    the call that asks for a user.* attribute fails, as before Linux 6.6
 *   no-mitigations         a filter that would turn them on before Linux 5.16 is refused
 *   kills-for-mount        a filter that kills in place of failing the call
 *
 * And on one where something fails for the moment:
 *
 *   no-memory-for-TYPE     mounting that file system
 *   no-more-processes      clone
 *   killed-at-mount        whoever first mounts a tmpfs gets SIGKILL
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { KILLED = -1 };

static const struct failing_mount {
	const char *profile, *type;
	int code;
} failing_mounts[] = {
	{"no-binfmt", "binfmt_misc", EPERM},
	{"no-overlay", "overlay", EPERM},
	{"no-memory-for-overlay", "overlay", ENOMEM},
	{"no-memory-for-proc", "proc", ENOMEM},
	{"no-memory-for-tmpfs", "tmpfs", ENOMEM},
	{"killed-at-mount", "tmpfs", KILLED},
	{0},
};

static void check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "restrict: %s failed\n", what);
		exit(99);
	}
}

static void refuse(scmp_filter_ctx filter, const char *call, unsigned code)
{
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(code), seccomp_syscall_resolve_name(call), 0),
	      call);
}

static void refuse_as_docker(scmp_filter_ctx filter)
{
	static const char *const calls[] = {"unshare", "setns",	  "mount",	"umount2",
					    "fsopen",  "fsmount", "move_mount", "open_tree",
					    "bpf",     "keyctl",  "pivot_root", "sethostname"};
	static const unsigned flags[] = {CLONE_NEWNS,  CLONE_NEWUTS, CLONE_NEWIPC,   CLONE_NEWUSER,
					 CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWCGROUP};

	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		refuse(filter, calls[i], EPERM);
	for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
				       SCMP_A0(SCMP_CMP_MASKED_EQ, flags[i], flags[i])),
		      "clone");
	refuse(filter, "clone3", ENOSYS);
}

static int names_type(const struct seccomp_notif *request, const char *type)
{
	char text[64];

	snprintf(text, sizeof(text), "/proc/%u/mem", request->pid);

	int fd = open(text, O_RDONLY);
	ssize_t got = pread(fd, text, strlen(type) + 1, (off_t)request->data.args[2]);

	close(fd);
	return got > 0 && memcmp(text, type, strlen(type) + 1) == 0;
}

/* A filter cannot read the type's name, so a process beside the command answers for mount. */
static void answer_mounts(int listener, const char *type, int code)
{
	struct seccomp_notif *request;
	struct seccomp_notif_resp *response;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	check(seccomp_notify_alloc(&request, &response), "allocating");
	for (;;) {
		memset(request, 0, sizeof(*request));
		if (seccomp_notify_receive(listener, request) < 0)
			continue;
		*response = (struct seccomp_notif_resp){.id = request->id};
		if (!names_type(request, type))
			response->flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		else if (code == KILLED)
			kill((pid_t)request->pid, SIGKILL);
		else
			response->error = -code;
		seccomp_notify_respond(listener, response);
	}
}

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	check(argc < 3 ? -1 : 0, "reading the arguments");

	const struct failing_mount *failing = failing_mounts;

	while (failing->profile && strcmp(failing->profile, argv[1]) != 0)
		failing++;
	if (failing->type) {
		check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(mount), 0), "mount");
	} else if (strcmp(argv[1], "old-calls") == 0) {
		/* proot cancels a call by giving it a number that no architecture has. */
		check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW),
		      "allowing");
		refuse(filter, "faccessat2", ENOSYS);
		refuse(filter, "statx", ENOSYS);
	} else if (strcmp(argv[1], "no-ptrace") == 0) {
		refuse(filter, "ptrace", EPERM);
	} else if (strcmp(argv[1], "docker-no-landlock") == 0) {
		refuse_as_docker(filter);
		refuse(filter, "landlock_create_ruleset", ENOSYS);
	} else if (strcmp(argv[1], "no-tmpfs-attributes") == 0) {
		refuse(filter, "fgetxattr", EOPNOTSUPP);
	} else if (strcmp(argv[1], "no-more-processes") == 0) {
		refuse(filter, "clone", EAGAIN);
	} else if (strcmp(argv[1], "kills-for-mount") == 0) {
		check(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(mount), 0), "mount");
	} else if (strcmp(argv[1], "no-mitigations") == 0) {
		/* libseccomp's probes pass no filter. */
		check(seccomp_rule_add(
			      filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(seccomp), 3,
			      SCMP_A0(SCMP_CMP_EQ, SECCOMP_SET_MODE_FILTER),
			      SCMP_A1(SCMP_CMP_MASKED_EQ, SECCOMP_FILTER_FLAG_SPEC_ALLOW, 0),
			      SCMP_A2(SCMP_CMP_NE, 0)),
		      "seccomp");
	} else {
		check(strncmp(argv[1], "docker", 6) == 0 ? 0 : -1, "naming a profile");
		refuse_as_docker(filter);
	}
	if (strcmp(argv[1], "docker-no-ptrace") == 0)
		refuse(filter, "ptrace", EPERM);
	check(seccomp_load(filter), "loading the filter");
	if (failing->type && fork() == 0)
		answer_mounts(seccomp_notify_fd(filter), failing->type, failing->code);
	execvp(argv[2], argv + 2);
	check(-1, argv[2]);
}
