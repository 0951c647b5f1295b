#include "base/packet.h"

#include "base/base.h"
#include <sys/socket.h>
#include <sys/un.h>

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(PACKET_MOST_FDS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

/* A socket's path has at most 107 bytes, so it begins at a descriptor. */
int packet_open(const char *folder, const char *name, bool listens)
{
	AUTO_CLOSE int place = open(folder, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s", fd_path(place), name);
	if (listens ? bind(fd, (void *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0
		    : connect(fd, (void *)&address, sizeof(address)) < 0)
		return -1;
	return fd_take(&fd);
}

int packet_send(int socket, const void *data, size_t size, const int *fds, size_t count)
{
	struct iovec part = {(void *)data, size};
	struct msghdr packet = {.msg_iov = &part, .msg_iovlen = 1};
	union control control = {0};

	if (count) {
		packet.msg_control = &control;
		packet.msg_controllen = (socklen_t)CMSG_SPACE(count * sizeof(*fds));
		control.header =
			(struct cmsghdr){.cmsg_len = (socklen_t)CMSG_LEN(count * sizeof(*fds)),
					 .cmsg_level = SOL_SOCKET,
					 .cmsg_type = SCM_RIGHTS};
		memcpy(control.space + CMSG_LEN(0), fds, count * sizeof(*fds));
	}
	return sendmsg(socket, &packet, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

ssize_t packet_take(int socket, void *data, size_t size, int fds[PACKET_MOST_FDS], pid_t *sender)
{
	union control control = {0};
	struct iovec part = {data, size};
	struct msghdr packet = {.msg_iov = &part,
				.msg_iovlen = 1,
				.msg_control = &control,
				.msg_controllen =
					sender ? sizeof(control)
					       : CMSG_LEN(PACKET_MOST_FDS * sizeof(*fds))};
	struct cmsghdr *extra = &control.header;
	ssize_t got;

	/* A peer that closes with a message of ours unread makes one read fail, before its last. */
	do
		got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	for (size_t i = 0; i < PACKET_MOST_FDS; i++)
		fds[i] = -1;
	/* The kernel puts the sender first. */
	if (sender && extra->cmsg_type == SCM_CREDENTIALS) {
		memcpy(sender, CMSG_DATA(extra), sizeof(*sender));
		extra = (void *)(control.space + CMSG_SPACE(sizeof(struct ucred)));
	}
	if (got > 0 && extra->cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(extra), extra->cmsg_len - CMSG_LEN(0));
	return got;
}

bool packet_receive(int socket, void *data, size_t size, int fds[PACKET_MOST_FDS])
{
	return packet_take(socket, data, size, fds, NULL) == (ssize_t)size;
}
