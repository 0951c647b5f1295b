/* The seccomp filter. It leaves namespaces and mounts alone, so that a box runs in a box. */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "sandbox/attempt.h"

/* What namespaces do not confine, what would get round this filter, and what no build needs. */
static const int absent[] = {
	SCMP_SYS(add_key),	   SCMP_SYS(request_key),
	SCMP_SYS(keyctl),	   SCMP_SYS(bpf),
	SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd),
	SCMP_SYS(io_uring_setup),  SCMP_SYS(open_by_handle_at),
	SCMP_SYS(syslog),
};

/* With one id mapped these could only fail, and tar, dpkg and apt do not expect that of root. */
static const int pretended[] = {
	SCMP_SYS(chown),     SCMP_SYS(fchown),	  SCMP_SYS(lchown),    SCMP_SYS(fchownat),
	SCMP_SYS(setuid),    SCMP_SYS(setgid),	  SCMP_SYS(setreuid),  SCMP_SYS(setregid),
	SCMP_SYS(setresuid), SCMP_SYS(setresgid), SCMP_SYS(setgroups),
};

enum { SYSCALL_OPENAT2 = 437, SYSCALL_FCHMODAT2 = 452 };

/* Calls that set a mode, and which argument it is. open reads it only when it creates. */
static const struct {
	int call;
	unsigned mode;
	bool has_flags; /* in the argument before */
} mode_setters[] = {
	{SCMP_SYS(chmod), 1, false}, {SCMP_SYS(fchmod), 1, false}, {SCMP_SYS(fchmodat), 2, false},
	{SCMP_SYS(creat), 1, false}, {SCMP_SYS(mknod), 1, false},  {SCMP_SYS(mknodat), 2, false},
	{SCMP_SYS(open), 2, true},   {SCMP_SYS(openat), 3, true},
};

static int add_each(scmp_filter_ctx filter, uint32_t action, const int *calls, size_t count)
{
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++)
		result = seccomp_rule_add(filter, action, calls[i], 0);
	return result;
}

/* A set-user-id file in the working folder would stay behind as the caller's. */
static int refuse_setuid_files(scmp_filter_ctx filter)
{
	static const unsigned creating[] = {O_CREAT, O_TMPFILE};
	static const int unfiltered[] = {SYSCALL_OPENAT2, SYSCALL_FCHMODAT2};
	int result = 0;

	TABLE_EACH (row, mode_setters) {
		TABLE_EACH (flag, creating) {
			const struct scmp_arg_cmp tests[] = {
				{row->mode, SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID},
				{row->mode - 1, SCMP_CMP_MASKED_EQ, *flag, *flag},
			};

			if (result == 0 && (row->has_flags || flag == creating))
				result = seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM),
								row->call, row->has_flags ? 2 : 1,
								tests);
		}
	}
	/* Every C library falls back from these newer calls to the ones above. */
	return result ? result
		      : add_each(filter, SCMP_ACT_ERRNO(ENOSYS), unfiltered, COUNT_OF(unfiltered));
}

static int add_guards(scmp_filter_ctx filter, const struct plan *plan)
{
	static const unsigned typing[] = {TIOCSTI, TIOCLINUX};
	int result = add_each(filter, SCMP_ACT_ERRNO(ENOSYS), absent, COUNT_OF(absent));

	/* The kernel ignores the upper half of the request. */
	TABLE_EACH (request, typing)
		if (result == 0)
			result =
				seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1,
						 SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, *request));
	if (result == 0 && plan->acts_as_root)
		return add_each(filter, SCMP_ACT_ERRNO(0), pretended, COUNT_OF(pretended));
	return result || plan->is_bare ? result : refuse_setuid_files(filter);
}

static int build_and_load(scmp_filter_ctx filter, const struct attempt *attempt)
{
	static const int execs[] = {SCMP_SYS(execve), SCMP_SYS(execveat)};
	const struct plan *plan = attempt->plan;
	int result = seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);

	/* 32-bit calls have other numbers and would pass unseen. Other runners' roots need them. */
	if (result == 0)
		result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH,
					  plan->is_bare || plan->is_unconfined
						  ? SCMP_ACT_ALLOW
						  : SCMP_ACT_ERRNO(ENOSYS));
	if (result == 0 && !plan->is_unconfined)
		result = add_guards(filter, plan);
	if (result == 0 && attempt->modes.exec == EXEC_TRACE)
		result = add_each(filter, SCMP_ACT_TRACE(0), execs, COUNT_OF(execs));
	return result ? result : seccomp_load(filter);
}

int filter_install(const struct attempt *attempt, struct error *err)
{
	if (attempt->plan->is_unconfined && attempt->modes.exec != EXEC_TRACE)
		return 0;

	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int result = filter ? build_and_load(filter, attempt) : -ENOMEM;

	errno = -result;
	if (result == 0)
		return 0;
	/* Wrap mode without namespaces is what is left when a machine grants nothing. */
	if (!attempt->modes.namespaces && attempt->modes.exec == EXEC_WRAP) {
		notice("warning: this machine refuses a seccomp filter, so the run has none");
		return 0;
	}
	error_set(err, errno, "cannot install the seccomp filter");
	return advise(err, "run with --isolation=none --exec=wrap, which can do without");
}
