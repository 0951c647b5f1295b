/* The seccomp filter. It leaves namespaces and mounts alone, so that a box runs in a box. */
#include <netinet/in.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "sandbox/confine/confine.h"

/* What namespaces do not confine, what would get round this filter, and what no build needs. */
static const int absent[] = {
	SCMP_SYS(add_key),	   SCMP_SYS(request_key),
	SCMP_SYS(keyctl),	   SCMP_SYS(bpf),
	SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd),
	SCMP_SYS(io_uring_setup),  SCMP_SYS(open_by_handle_at),
	SCMP_SYS(syslog),
};

/* With one id mapped these could only fail, and tar and dpkg do not expect that of root. */
static const int owner_setters[] = {SCMP_SYS(chown), SCMP_SYS(fchown), SCMP_SYS(lchown),
				    SCMP_SYS(fchownat)};

enum { SYSCALL_OPENAT2 = 437, SYSCALL_FCHMODAT2 = 452, SYSCALL_SETXATTRAT = 463 };
enum { SYSCALL_REMOVEXATTRAT = 466, SYSCALL_FILE_SETATTR = 469, SOCKET_TYPE = 0xf };

/* Besides those that set an owner. See wrappers/protocol/broker.h. */
static const int brokered[] = {
	SCMP_SYS(chmod),	SCMP_SYS(fchmod),	SCMP_SYS(fchmodat),  SYSCALL_FCHMODAT2,
	SCMP_SYS(utime),	SCMP_SYS(utimes),	SCMP_SYS(futimesat), SCMP_SYS(utimensat),
	SCMP_SYS(setxattr),	SCMP_SYS(lsetxattr),	SCMP_SYS(fsetxattr), SCMP_SYS(removexattr),
	SCMP_SYS(lremovexattr), SCMP_SYS(fremovexattr), SCMP_SYS(truncate),  SCMP_SYS(listen),
	SCMP_SYS(connect),
};
static const int newer_than_broker[] = {SYSCALL_SETXATTRAT, SYSCALL_REMOVEXATTRAT,
					SYSCALL_FILE_SETATTR};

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

bool filter_pretends_owners(const struct sandbox *sandbox)
{
	const struct superuser *root = &sandbox->superuser;

	return (root->is_caller || sandbox->plan->acts_as_root) &&
	       !(root->knows_others && privileges_kept(sandbox) >> CAP_CHOWN & 1);
}

bool filter_allows_setuid_files(const struct sandbox *sandbox)
{
	return sandbox->plan->acts_as_root || sandbox->superuser.is_caller ||
	       sandbox->plan->allows_setuid_files;
}

/* With one id mapped the kernel refuses any list of groups. A change of user is left to fail. */
static bool pretends_groups(const struct sandbox *sandbox)
{
	return (sandbox->plan->acts_as_root ||
		(sandbox->superuser.is_caller && sandbox->modes.namespaces)) &&
	       !(privileges_kept(sandbox) & MAY_SET_IDS);
}

static void pretend_other_ids(struct filter *filter)
{
	/* sudo reads its rules as the user 1, for the sake of NFS. */
	const struct scmp_arg_cmp as_sudo[] = {SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, UINT32_MAX),
					       SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, 1),
					       SCMP_A2(SCMP_CMP_MASKED_EQ, UINT32_MAX, UINT32_MAX)};

	add_rule(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(setgroups), 0, NULL);
	add_rule(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(setresuid), COUNT_OF(as_sudo), as_sudo);
}

/* Only sockets that have to connect before they send. */
static void refuse_datagrams(struct filter *filter, unsigned family, uint32_t code)
{
	for (unsigned type = 0; type <= SOCK_PACKET; type++) {
		const struct scmp_arg_cmp tests[] = {
			SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, family),
			SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE, type)};

		if (type == SOCK_STREAM || (type == SOCK_SEQPACKET && family == AF_UNIX))
			continue;
		add_rule(filter, SCMP_ACT_ERRNO(code), SCMP_SYS(socket), 2, tests);
		if (family == AF_UNIX)
			add_rule(filter, SCMP_ACT_ERRNO(code), SCMP_SYS(socketpair), 2, tests);
	}
}

/* TCP is left, for the run's own servers. Its fast open would connect without the broker. */
static void refuse_network(struct filter *filter)
{
	const uint32_t refusal = SCMP_ACT_ERRNO(ENETUNREACH);

	add_rule(filter, refusal, SCMP_SYS(socket), 1, &SCMP_A0(SCMP_CMP_GT, AF_INET6));
	for (unsigned family = AF_INET + 1; family < AF_INET6; family++)
		add_rule(filter, refusal, SCMP_SYS(socket), 1, &SCMP_A0(SCMP_CMP_EQ, family));
	add_rule(filter, refusal, SCMP_SYS(socket), 1, &SCMP_A2(SCMP_CMP_GT, IPPROTO_TCP));
	refuse_datagrams(filter, AF_INET, ENETUNREACH);
	refuse_datagrams(filter, AF_INET6, ENETUNREACH);
	add_rule(filter, refusal, SCMP_SYS(sendto), 1,
		 &SCMP_A3(SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN));
	add_rule(filter, refusal, SCMP_SYS(sendmsg), 1,
		 &SCMP_A2(SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN));
	add_rule(filter, refusal, SCMP_SYS(sendmmsg), 1,
		 &SCMP_A3(SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN));
}

static void leave_to_broker(struct filter *filter, const struct plan *plan)
{
	TABLE_EACH (call, owner_setters)
		add_rule(filter, SCMP_ACT_ERRNO(EPERM), *call, 0, NULL);
	TABLE_EACH (call, brokered)
		add_rule(filter, SCMP_ACT_ERRNO(EPERM), *call, 0, NULL);
	TABLE_EACH (call, newer_than_broker)
		add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), *call, 0, NULL);
	/* Before Linux 6.2 Landlock takes this for reading. */
	add_rule(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(open), 1,
		 &SCMP_A1(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, O_TRUNC));
	add_rule(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(openat), 1,
		 &SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, O_TRUNC));
	refuse_datagrams(filter, AF_UNIX, EACCES);
	if (!plan->shares_network)
		refuse_network(filter);
}

static void add_guards(struct filter *filter, const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	static const unsigned typing[] = {TIOCSTI, TIOCLINUX};

	TABLE_EACH (call, absent)
		add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), *call, 0, NULL);
	/* These type into the caller's terminal. The kernel reads only 32 bits of the request, so
	 * a test of all 64 would miss one that has other bits set above them. */
	TABLE_EACH (request, typing)
		add_rule(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ioctl), 1,
			 &SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, *request));
	if (is_mapped(sandbox))
		leave_to_broker(filter, plan);
	else if (filter_pretends_owners(sandbox))
		TABLE_EACH (call, owner_setters)
			add_rule(filter, SCMP_ACT_ERRNO(0), *call, 0, NULL);
	if (pretends_groups(sandbox))
		pretend_other_ids(filter);
	if (!filter_allows_setuid_files(sandbox))
		refuse_setuid_files(filter);
	/* In place of a network namespace. */
	if (sandbox->modes.namespaces && !sandbox->modes.own_network && !plan->shares_network)
		add_rule(filter, SCMP_ACT_ERRNO(ENETUNREACH), SCMP_SYS(socket), 1,
			 &SCMP_A0(SCMP_CMP_NE, AF_UNIX));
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
	/* Before Linux 5.16 a filter turns on mitigations against speculation, which slow a
	 * compiler and protect only the filtered process. This fails where the kernel lacks the
	 * flag. */
	seccomp_attr_set(context, SCMP_FLTATR_CTL_SSB, 1);
	if (!plan->is_unconfined)
		add_guards(&filter, sandbox);
	if (is_traced(sandbox)) {
		add_rule(&filter, SCMP_ACT_TRACE(0), SCMP_SYS(execve), 0, NULL);
		add_rule(&filter, SCMP_ACT_TRACE(0), SCMP_SYS(execveat), 0, NULL);
	}
	return filter.result ? filter.result : seccomp_load(context);
}

int filter_install(const struct sandbox *sandbox, struct error *err)
{
	if (sandbox->plan->is_unconfined && !is_traced(sandbox))
		return 0;

	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int result = filter ? build_and_load(filter, sandbox) : -ENOMEM;

	if (result == 0)
		return 0;
	error_set(err, -result, "cannot install the seccomp filter");
	if (err->code == ENOMEM)
		return -1;
	return advise(err, "allow seccomp filters; the tools of `crossbox wrap` can do without");
}
