/* Naming what refused a feature. The refusal itself was found by trying; this only looks for
 * its likeliest cause. */
#include <sys/utsname.h>

#include "sandbox/processes.h"

static bool reads(const char *path, const char *patterns)
{
	const char *text = file_read_text(path, 1 << 20);

	return text && text_matches(text, patterns);
}

static bool kernel_before(unsigned long major, unsigned long minor)
{
	struct utsname system;
	char *rest;

	uname(&system);

	unsigned long own = strtoul(system.release, &rest, 10);

	return own < major || (own == major && strtoul(rest + 1, NULL, 10) < minor);
}

/* A file that tells, and what it then reads; or the kernel that the feature came with. */
static const struct {
	enum feature feature;
	const char *file, *reading;
	unsigned major, minor;
	const char *cause, *remedy;
	const char *(*command)(void); /* of the remedy; it gets a line of its own, to be copied */
} blockers[] = {
	{FEATURE_NAMESPACES, "/proc/sys/user/max_user_namespaces", "0\n",
	 .cause = "the sysctl user.max_user_namespaces is 0", "have it raised"},
	{FEATURE_NAMESPACES, "/proc/sys/user/max_mnt_namespaces", "0\n",
	 .cause = "the sysctl user.max_mnt_namespaces is 0", "have it raised"},
	{FEATURE_NAMESPACES, "/proc/sys/user/max_pid_namespaces", "0\n",
	 .cause = "the sysctl user.max_pid_namespaces is 0", "have it raised"},
	{FEATURE_NAMESPACES, "/proc/sys/user/max_uts_namespaces", "0\n",
	 .cause = "the sysctl user.max_uts_namespaces is 0", "have it raised"},
	{FEATURE_NAMESPACES, "/proc/sys/user/max_ipc_namespaces", "0\n",
	 .cause = "the sysctl user.max_ipc_namespaces is 0", "have it raised"},
	{FEATURE_NAMESPACES, "/proc/sys/kernel/unprivileged_userns_clone", "0\n",
	 .cause = "the sysctl kernel.unprivileged_userns_clone is 0", "have it set to 1"},
	{FEATURE_NAMESPACES, "/proc/self/status", "*Seccomp:\t2*",
	 .cause = "a seccomp filter forbids it, as Docker's default profile does",
	 "start the container with --security-opt seccomp=unconfined"},
	/* A container's profile is the cause also on a host that restricts all programs. */
	{FEATURE_NAMESPACES, "/proc/self/attr/current",
	 "docker-*(enforce)*|containers-*(enforce)*|cri-*(enforce)*|lxc-*(enforce)*",
	 .cause = "a container's AppArmor profile confines this process",
	 "start the container with --security-opt apparmor=unconfined"},
	{FEATURE_NAMESPACES, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
	 .cause = "AppArmor restricts user namespaces on this host",
	 "install a profile for this copy of crossbox", apparmor_install_command},
	{FEATURE_NAMESPACES, "/proc/self/attr/current", "*(enforce)*",
	 .cause = "an AppArmor profile confines this process",
	 "start the container with --security-opt apparmor=unconfined"},
	{FEATURE_NETWORK, "/proc/sys/user/max_net_namespaces", "0\n",
	 .cause = "the sysctl user.max_net_namespaces is 0", "have it raised"},
	{FEATURE_PROC, "/proc/self/mounts", "* /proc/*", .cause = "parts of /proc are masked",
	 "start the container with --security-opt systempaths=unconfined"},
	{FEATURE_OVERLAY, .major = 5, 11, "a kernel before 5.11 keeps overlays for root",
	 "use a newer kernel"},
	{FEATURE_BINFMT, .major = 6, 7,
	 "a kernel before 6.7 has one binfmt_misc for the whole host", "use a newer kernel"},
	{FEATURE_BINFMT, "/proc/self/status", "*Seccomp:\t2*",
	 .cause = "a seccomp filter forbids it", "allow mount in the container's profile"},
	{FEATURE_PTRACE, "/proc/sys/kernel/yama/ptrace_scope", "[23]\n",
	 .cause = "the sysctl kernel.yama.ptrace_scope is above 1", "have it set to 1"},
	{FEATURE_PTRACE, "/proc/self/status", "*TracerPid:\t[1-9]*",
	 .cause = "another tracer already follows this process", "run crossbox outside it"},
	{FEATURE_PTRACE, "/proc/self/status", "*Seccomp:\t2*",
	 .cause = "a seccomp filter forbids it", "allow ptrace in the container's profile"},
};

static const char *const workarounds[] = {
	[FEATURE_NAMESPACES] = "run with --isolation=none",
	[FEATURE_PROC] = "let runs see the host's processes",
	[FEATURE_NETWORK] = "let a seccomp filter cut the network, which takes loopback too",
	[FEATURE_OVERLAY] = "do without --persist, and give --writable to change the box's files",
	[FEATURE_BINFMT] = "run with --exec=trace",
	[FEATURE_PTRACE] = "run with --exec=wrap",
};

struct blocker blocker_find(enum feature feature)
{
	TABLE_EACH (row, blockers) {
		if (row->feature != feature)
			continue;
		if (row->file ? !reads(row->file, row->reading)
			      : !kernel_before(row->major, row->minor))
			continue;

		struct blocker found = {row->cause, row->remedy, workarounds[feature]};

		if (row->command)
			found.remedy = format("%s:\n  %s", row->remedy, row->command());
		return found;
	}
	return (struct blocker){"the kernel or a security module refuses it", NULL,
				workarounds[feature]};
}
