/* Init's end of wrappers/protocol/broker.h. It judges the descriptors that it is sent, and acts on
 * those same ones, so the command cannot swap a path between the two. */
#include "wrappers/protocol/broker.h"

#include <netinet/in.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "sandbox/confine/confine.h"

enum { REPLY, SUBJECT, NAMED_SOCKET, TCP_LISTENING = 10 };

struct server {
	ino_t inode;
	struct sockaddr_storage address;
	socklen_t size;
};

/* Of struct server: each socket on which the run has listened. */
static struct list servers;

/* This runs for each such call of a build, so it allocates nothing. NULL for a file of the host. */
static const struct place *place_of(const struct sandbox *sandbox, const char *link)
{
	char path[PATH_MAX] = "";

	return readlink(link, path, sizeof(path) - 1) < 0 ? NULL
							  : paths_to_guest(sandbox->map, path);
}

static bool may_change(const struct sandbox *sandbox, const struct broker_request *request,
		       const char *link, const struct stat *status)
{
	const struct place *place = place_of(sandbox, link);

	if (S_ISREG(status->st_mode) && !status->st_nlink)
		return true;
	if (place && !(place->flags & (PLACE_READ_ONLY | PLACE_PROC | PLACE_DEVICE)))
		return true;
	errno = place && (place->flags & PLACE_READ_ONLY) ? EROFS : EPERM;
	/* As `touch /dev/null` does. */
	return request->verb == BROKER_TIMES && !request->numbers[0] && S_ISCHR(status->st_mode);
}

static int change_file(const struct sandbox *sandbox, const struct broker_request *request, int fd,
		       const void *value, size_t size)
{
	const char *name = strnlen(request->name, NAME_MAX + 1) > NAME_MAX ? "" : request->name;
	struct stat status;
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (fstat(fd, &status) < 0 || !may_change(sandbox, request, link, &status))
		return -1;
	errno = EPERM;
	switch (request->verb) {
	case BROKER_CHMOD:
		if ((request->numbers[0] & S_ISUID) && !filter_allows_setuid_files(sandbox))
			return -1;
		return chmod(link, request->numbers[0]);
	case BROKER_CHOWN:
		return filter_pretends_owners(sandbox)
			       ? 0
			       : chown(link, request->numbers[0], request->numbers[1]);
	case BROKER_TIMES:
		return utimensat(AT_FDCWD, link, request->numbers[0] ? request->times : NULL, 0);
	case BROKER_SET_XATTR:
		return setxattr(link, name, value, size, (int)request->numbers[0]);
	default:
		return removexattr(link, name);
	}
}

static bool is_internet(const struct sockaddr_storage *address)
{
	return address->ss_family == AF_INET || address->ss_family == AF_INET6;
}

static in_port_t port_of(const struct sockaddr_storage *address)
{
	return ntohs(((const struct sockaddr_in *)address)->sin_port);
}

/* With `or_any`, also the address of all, to which a connection stays on this machine. */
static bool is_loopback(const struct sockaddr_storage *address, bool or_any)
{
	const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
	uint32_t four = ntohl(address->ss_family == AF_INET
				      ? ((const struct sockaddr_in *)address)->sin_addr.s_addr
				      : six->s6_addr32[3]);

	if (address->ss_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(six))
		return IN6_IS_ADDR_LOOPBACK(six) || (or_any && IN6_IS_ADDR_UNSPECIFIED(six));
	return four >> 24 == IN_LOOPBACKNET || (or_any && four == INADDR_ANY);
}

static int start_server(const struct sandbox *sandbox, int fd, int backlog)
{
	struct server *server = NEW(struct server);
	struct sockaddr_storage *address = &server->address;
	struct stat status;

	server->size = sizeof(*address);
	if (getsockname(fd, (void *)address, &server->size) < 0 || fstat(fd, &status) < 0)
		return -1;
	if (is_internet(address) && !sandbox->plan->shares_network) {
		if (!port_of(address) && address->ss_family == AF_INET)
			((struct sockaddr_in *)address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		else if (!port_of(address))
			((struct sockaddr_in6 *)address)->sin6_addr = in6addr_loopback;
		errno = EADDRNOTAVAIL;
		if (!is_loopback(address, false) ||
		    (!port_of(address) && bind(fd, (void *)address, server->size) < 0))
			return -1;
	}
	server->inode = status.st_ino;
	list_add(&servers, server);
	return listen(fd, backlog);
}

static bool is_own_server(unsigned long inode)
{
	LIST_EACH (const struct server, server, servers)
		if (server->inode == inode)
			return true;
	return false;
}

/* Whether the run listens on that port now, and nobody else does. */
static bool is_own_port(in_port_t port)
{
	static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
	bool is_own = false;

	TABLE_EACH (table, tables) {
		const char *text = servers.count ? file_read_text(*table, 1 << 28) : NULL;

		LIST_EACH (const char, line, text_split(text, "\n")) {
			struct list fields = text_split(line, " :");

			if (fields.count < 15 || strtoul(fields.items[2], NULL, 16) != port ||
			    strtoul(fields.items[5], NULL, 16) != TCP_LISTENING)
				continue;
			if (!is_own_server(strtoul(fields.items[13], NULL, 10)))
				return false;
			is_own = true;
		}
	}
	return is_own;
}

static bool is_own_name(const struct sockaddr_storage *address, socklen_t size)
{
	LIST_EACH (const struct server, server, servers)
		if (server->size == size && memcmp(&server->address, address, size) == 0)
			return !((const struct sockaddr_un *)address)->sun_path[0];
	return false;
}

static int connect_socket(const struct sandbox *sandbox, const struct broker_request *request,
			  const int *fds)
{
	const struct sockaddr_storage *address = &request->address;
	struct sockaddr_un named = {AF_UNIX, ""};
	socklen_t size = request->numbers[0];
	bool is_allowed = sandbox->plan->shares_network;

	errno = ECONNREFUSED;
	if (size > sizeof(*address))
		return -1;
	if (fds[NAMED_SOCKET] >= 0) {
		stpcpy(named.sun_path, fd_path(fds[NAMED_SOCKET]));
		return place_of(sandbox, named.sun_path)
			       ? connect(fds[SUBJECT], (void *)&named, sizeof(named))
			       : -1;
	}
	if (address->ss_family == AF_UNIX)
		is_allowed = is_own_name(address, size);
	else if (!is_allowed && is_internet(address) && is_loopback(address, true))
		is_allowed = is_own_port(port_of(address));
	else if (!is_allowed)
		return errno = ENETUNREACH, -1;
	errno = ECONNREFUSED;
	return is_allowed ? connect(fds[SUBJECT], (const void *)address, size) : -1;
}

static void answer(const int *fds, int result)
{
	result = result < 0 ? -errno : 0;
	/* The command could have sent a pipe that is full. */
	fcntl(fds[REPLY], F_SETFL, O_NONBLOCK);
	fd_write(fds[REPLY], &result, sizeof(result));
}

void broker_serve(const struct sandbox *sandbox)
{
	static struct {
		struct broker_request request;
		char value[BROKER_MOST_VALUE];
	} packet;
	const struct broker_request *request = &packet.request;
	int fds[PACKET_MOST_FDS];
	ssize_t size = packet_take(sandbox->broker, &packet, sizeof(packet), fds, NULL) -
		       (ssize_t)sizeof(*request);
	pid_t child;

	if (size < 0)
		answer(fds, (errno = EINVAL, -1));
	else if (request->verb == BROKER_LISTEN)
		answer(fds, start_server(sandbox, fds[SUBJECT], (int)request->numbers[0]));
	else if (request->verb != BROKER_CONNECT)
		answer(fds,
		       change_file(sandbox, request, fds[SUBJECT], packet.value, (size_t)size));
	else if ((child = fork()) < 0) /* a connection may take long */
		answer(fds, -1);
	else if (child == 0)
		answer(fds, connect_socket(sandbox, request, fds)), _exit(0);
	TABLE_EACH (fd, fds)
		fd_close(fd);
}
