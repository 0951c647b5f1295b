/* Calls that name a socket's address. The broker listens and connects. */
#include <netinet/in.h>
#include <sys/un.h>

#include "wrappers/interpose/calls.h"

enum { PATH_START = offsetof(struct sockaddr_un, sun_path), TYPE_BITS = 0xf };

/* Copies it, with a NUL after it. */
static long take_address(const struct call *call, struct sockaddr_storage *address)
{
	size_t size = (uint32_t)call->arguments[2];

	if (size >= sizeof(*address) || !call->arguments[1])
		return -EINVAL;
	memset(address, 0, sizeof(*address));
	memcpy(address, (const void *)call->arguments[1], size);
	return 0;
}

static char *path_in(struct sockaddr_storage *address)
{
	char *path = (char *)address + PATH_START;

	return address->ss_family == AF_UNIX && *path ? path : NULL;
}

/* A server for all addresses gets the only one that the run has. */
static void keep_to_loopback(struct sockaddr_storage *address)
{
	static const unsigned char any[16];
	unsigned char *four = (unsigned char *)&((struct sockaddr_in *)address)->sin_addr;
	unsigned char *six = ((struct sockaddr_in6 *)address)->sin6_addr.s6_addr;

	if (address->ss_family == AF_INET && memcmp(four, any, 4) == 0)
		memcpy(four, (const unsigned char[]){127, 0, 0, 1}, 4);
	if (address->ss_family == AF_INET6 && memcmp(six, any, sizeof(any)) == 0)
		six[sizeof(any) - 1] = 1;
}

static long bind_socket(struct call *call)
{
	struct sockaddr_storage address;
	struct resolved file;
	long result = take_address(call, &address), size = call->arguments[2];
	char *path = result < 0 ? NULL : path_in(&address);

	if (path)
		result = paths_resolve(call->map, AT_FDCWD, path, FOLLOW_NEVER, &file);
	if (result < 0)
		return result;
	if (path && (file.flags & PLACE_READ_ONLY))
		return -EROFS;
	/* A short name in the working folder has to stay short. */
	if (path && (*path == '/' || strstr(path, ".."))) {
		if (strlen(file.host) >= sizeof(struct sockaddr_un) - PATH_START)
			return -ENAMETOOLONG;
		size = stpcpy(path, file.host) + 1 - (char *)&address;
	}
	if (!call->map->shares_network)
		keep_to_loopback(&address);
	return GATE(SYS_bind, call->arguments[0], (long)&address, size);
}

static long listen_on(struct call *call)
{
	const struct broker_request request = {BROKER_LISTEN,
					       .numbers = {(uint32_t)call->arguments[1]}};

	return broker_ask(call, &request, call->arguments[0], -1, NULL, 0);
}

static long connect_to(struct call *call)
{
	struct broker_request request = {BROKER_CONNECT, .numbers = {(uint32_t)call->arguments[2]}};
	long result = take_address(call, &request.address), named = -1;
	const char *path = result < 0 ? NULL : path_in(&request.address);
	struct resolved file;

	if (path && (result = paths_resolve(call->map, AT_FDCWD, path, FOLLOW, &file)) == 0)
		result = named = GATE(SYS_open, (long)file.host, O_PATH | O_CLOEXEC);
	if (result < 0)
		return result;
	result = broker_ask(call, &request, call->arguments[0], named, NULL, 0);
	if (named >= 0)
		GATE(SYS_close, named);
	return result;
}

static long name_socket(struct call *call)
{
	struct sockaddr_storage address = {0};
	socklen_t size = sizeof(address) - 1, *room = (socklen_t *)call->arguments[2];
	long result = GATE(call->number, call->arguments[0], (long)&address, (long)&size);
	char *path = path_in(&address), guest[PATH_MAX];

	if (result < 0 || !room)
		return result < 0 ? result : -EFAULT;
	if (path && stpcpy(guest, path) && paths_to_guest(call->map, guest) &&
	    strlen(guest) < sizeof(struct sockaddr_un) - PATH_START)
		size = (socklen_t)(stpcpy(path, guest) + 1 - (char *)&address);
	memcpy((void *)call->arguments[1], &address, size < *room ? size : *room);
	*room = size;
	return 0;
}

/* A datagram socket could send to any name. This kind keeps messages apart as well. */
static long make_pair(struct call *call)
{
	if ((call->arguments[1] & TYPE_BITS) == SOCK_DGRAM)
		call->arguments[1] += SOCK_SEQPACKET - SOCK_DGRAM;
	return gate(call->number, call->arguments);
}

const struct call_row socket_calls[] = {
	{SYS_bind, .serve = bind_socket},
	{SYS_listen, .serve = listen_on},
	{SYS_connect, .serve = connect_to},
	{SYS_getsockname, .serve = name_socket},
	{SYS_getpeername, .serve = name_socket},
	{SYS_socketpair, .serve = make_pair},
	{0},
};
