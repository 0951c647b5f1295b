/* Calls that change a file's owner, mode, times or attributes. The broker makes them. */
#include <sys/time.h>

#include "wrappers/interpose/calls.h"

enum { SYSCALL_FCHMODAT2 = 452 };

long broker_ask(const struct call *call, const struct broker_request *request, long fd, long other,
		const void *value, size_t size)
{
	int ends[2] = {-1, -1}, answer = -EPERM;
	long result = GATE(SYS_pipe2, (long)ends, O_CLOEXEC);
	const int fds[] = {ends[1], (int)fd, (int)other};
	socklen_t fds_size = other < 0 ? 2 * sizeof(int) : sizeof(fds);
	struct iovec parts[] = {{(void *)request, sizeof(*request)}, {(void *)value, size}};
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(fds))];
	} control = {{.cmsg_len = (socklen_t)CMSG_LEN(fds_size),
		      .cmsg_level = SOL_SOCKET,
		      .cmsg_type = SCM_RIGHTS}};
	const struct msghdr packet = {.msg_iov = parts,
				      .msg_iovlen = 2,
				      .msg_control = &control,
				      .msg_controllen = control.header.cmsg_len};

	if (result < 0)
		return result;
	memcpy(control.space + CMSG_LEN(0), fds, fds_size);
	do
		result = GATE(SYS_sendmsg, call->map->broker, (long)&packet, MSG_NOSIGNAL);
	while (result == -EINTR);
	GATE(SYS_close, ends[1]);
	/* Of these calls only connect can be interrupted. */
	while (result >= 0 &&
	       (result = GATE(SYS_read, ends[0], (long)&answer, sizeof(answer))) == -EINTR &&
	       request->verb != BROKER_CONNECT)
		result = 0;
	GATE(SYS_close, ends[0]);
	return result < 0 ? result : answer;
}

static long ask_about_file(struct call *call, const struct broker_request *request,
			   const void *value, size_t size)
{
	const struct path_argument *argument = call->row->paths;
	long dir = argument->dir ? (int)call_argument(call, argument->dir) : AT_FDCWD;
	const char *path = (const char *)call_argument(call, argument->path);
	long flags = call_argument(call, call->row->flags);
	struct resolved file;

	if (!path || (!*path && (flags & AT_EMPTY_PATH)))
		return broker_ask(call, request, dir, -1, value, size);

	long result = call_resolve(call, argument, &file);
	bool follows = argument->follow == FOLLOW && !(flags & AT_SYMLINK_NOFOLLOW);
	long fd = result < 0 ? result
			     : GATE(SYS_openat, dir, (long)file.host,
				    O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW));

	if (fd < 0)
		return fd;
	result = broker_ask(call, request, fd, -1, value, size);
	GATE(SYS_close, fd);
	return result;
}

static long value_of(const struct call *call, unsigned index)
{
	return call_argument(call, call->row->first + index);
}

static long set_mode(struct call *call)
{
	const struct broker_request request = {BROKER_CHMOD,
					       .numbers = {(uint32_t)value_of(call, 0)}};

	return ask_about_file(call, &request, NULL, 0);
}

static long set_owner(struct call *call)
{
	const struct broker_request request = {
		BROKER_CHOWN,
		.numbers = {(uint32_t)value_of(call, 0), (uint32_t)value_of(call, 1)}};

	return ask_about_file(call, &request, NULL, 0);
}

static long set_times(struct call *call)
{
	const void *given = (const void *)value_of(call, 0);
	struct broker_request request = {BROKER_TIMES, .numbers = {given != NULL}};

	for (size_t i = 0; given && i < 2; i++) {
		const struct timeval *coarse = (const struct timeval *)given + i;

		if (call->number == SYS_utimensat)
			request.times[i] = ((const struct timespec *)given)[i];
		else if (call->number == SYS_utime)
			request.times[i].tv_sec = ((const time_t *)given)[i];
		else
			request.times[i] =
				(struct timespec){coarse->tv_sec, coarse->tv_usec * 1000};
	}
	return ask_about_file(call, &request, NULL, 0);
}

static long ask_about_xattr(struct call *call, enum broker_verb verb, const void *value,
			    size_t size)
{
	const char *name = (const char *)value_of(call, 0);
	struct broker_request request = {
		verb, .numbers = {verb == BROKER_SET_XATTR ? (uint32_t)value_of(call, 3) : 0}};

	if (!name || strlen(name) >= sizeof(request.name) || size > BROKER_MOST_VALUE)
		return -ERANGE;
	stpcpy(request.name, name);
	return ask_about_file(call, &request, value, size);
}

static long set_xattr(struct call *call)
{
	return ask_about_xattr(call, BROKER_SET_XATTR, (const void *)value_of(call, 1),
			       (size_t)value_of(call, 2));
}

static long remove_xattr(struct call *call)
{
	return ask_about_xattr(call, BROKER_REMOVE_XATTR, NULL, 0);
}

#define PATH(how) {{.path = 1, .follow = (how)}}, .first = 2
#define DESCRIPTOR {{.dir = 1}}, .first = 2
#define AT {{.dir = 1, .path = 2, .follow = FOLLOW}}, .first = 3

const struct call_row attribute_calls[] = {
	{SYS_chmod, set_mode, PATH(FOLLOW)},
	{SYS_fchmod, set_mode, DESCRIPTOR},
	{SYS_fchmodat, set_mode, AT},
	{SYSCALL_FCHMODAT2, set_mode, AT, .flags = 4},
	{SYS_chown, set_owner, PATH(FOLLOW)},
	{SYS_lchown, set_owner, PATH(FOLLOW_WITH_SLASH)},
	{SYS_fchown, set_owner, DESCRIPTOR},
	{SYS_fchownat, set_owner, AT, .flags = 5},
	{SYS_utime, set_times, PATH(FOLLOW)},
	{SYS_utimes, set_times, PATH(FOLLOW)},
	{SYS_futimesat, set_times, AT},
	{SYS_utimensat, set_times, AT, .flags = 4},
	{SYS_setxattr, set_xattr, PATH(FOLLOW)},
	{SYS_lsetxattr, set_xattr, PATH(FOLLOW_WITH_SLASH)},
	{SYS_fsetxattr, set_xattr, DESCRIPTOR},
	{SYS_removexattr, remove_xattr, PATH(FOLLOW)},
	{SYS_lremovexattr, remove_xattr, PATH(FOLLOW_WITH_SLASH)},
	{SYS_fremovexattr, remove_xattr, DESCRIPTOR},
	{0},
};
