/* The seccomp filter. It leaves namespaces and mounts alone, so that a box runs in a box. */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "sandbox/internal.h"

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
	{SCMP_SYS(open), 2, true},   {SCMP_SYS(openat), 3, true},  {SYSCALL_FCHMODAT2, 2, false},
};

/* Building goes on after a failure, and `result` keeps the first: 0 or a negative errno. */
struct filter {
	scmp_filter_ctx context;
	int result;
};

static void add_rule(struct filter *filter, uint32_t action, int call, unsigned count,
		     const struct scmp_arg_cmp *tests)
{
	if (filter->result == 0)
		filter->result =
			seccomp_rule_add_array(filter->context, action, call, count, tests);
}

/* A set-user-id file in the working folder would stay behind as the caller's. */
static void refuse_setuid_files(struct filter *filter)
{
	static const unsigned creating[] = {O_CREAT, O_TMPFILE};

	TABLE_EACH (row, mode_setters) {
		struct scmp_arg_cmp tests[2] = {{row->mode, SCMP_CMP_MASKED_EQ, S_ISUID, S_ISUID}};

		if (!row->has_flags) {
			add_rule(filter, SCMP_ACT_ERRNO(EPERM), row->call, 1, tests);
			continue;
		}
		TABLE_EACH (flag, creating) {
			tests[1] = SCMP_CMP(row->mode - 1, SCMP_CMP_MASKED_EQ, *flag, *flag);
			add_rule(filter, SCMP_ACT_ERRNO(EPERM), row->call, 2, tests);
		}
	}
	/* Its mode lies in a structure, where a filter cannot look. ENOSYS is what kernels
	 * before 5.6 answer, so callers fall back to openat. */
	add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), SYSCALL_OPENAT2, 0, NULL);
}

static void add_guards(struct filter *filter, const struct plan *plan)
{
	static const unsigned typing[] = {TIOCSTI, TIOCLINUX};

	TABLE_EACH (call, absent)
		add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), *call, 0, NULL);
	/* These type into the caller's terminal. The kernel reads only 32 bits of the request, so
	 * a test of all 64 would miss one that has other bits set above them. */
	TABLE_EACH (request, typing)
		add_rule(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1,
			 &SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, *request));
	if (plan->acts_as_root)
		TABLE_EACH (call, pretended)
			add_rule(filter, SCMP_ACT_ERRNO(0), *call, 0, NULL);
	else if (!plan->allows_setuid_files)
		refuse_setuid_files(filter);
}

static int build_and_load(scmp_filter_ctx context, const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	struct filter filter = {context, seccomp_attr_set(context, SCMP_FLTATR_API_SYSRAWRC, 1)};
	/* 32-bit calls have other numbers, and would pass every rule unseen. */
	uint32_t on_32_bit = plan->allows_32_bit_calls || plan->is_unconfined
				     ? SCMP_ACT_ALLOW
				     : SCMP_ACT_ERRNO(ENOSYS);

	if (filter.result == 0)
		filter.result = seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, on_32_bit);
	if (!plan->is_unconfined)
		add_guards(&filter, plan);
	if (sandbox->modes.exec == EXEC_TRACE) {
		add_rule(&filter, SCMP_ACT_TRACE(0), SCMP_SYS(execve), 0, NULL);
		add_rule(&filter, SCMP_ACT_TRACE(0), SCMP_SYS(execveat), 0, NULL);
	}
	return filter.result ? filter.result : seccomp_load(context);
}

int filter_install(const struct sandbox *sandbox, struct error *err)
{
	if (sandbox->plan->is_unconfined && sandbox->modes.exec != EXEC_TRACE)
		return 0;

	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int result = filter ? build_and_load(filter, sandbox) : -ENOMEM;

	errno = -result;
	if (result == 0)
		return 0;
	/* Wrap mode without namespaces is what is left when a machine grants nothing. */
	if (!sandbox->modes.namespaces && sandbox->modes.exec == EXEC_WRAP) {
		notice("warning: this machine refuses a seccomp filter, so the run has none");
		return 0;
	}
	error_set(err, errno, "cannot install the seccomp filter");
	return advise(err, "run with --isolation=none --exec=wrap, which can do without");
}
