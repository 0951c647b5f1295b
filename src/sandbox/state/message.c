#include <errno.h>
#include <sys/socket.h>

#include "sandbox/state/state.h"

union control {
	struct cmsghdr alignment;
	char space[CMSG_SPACE(sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

int message_send(int channel, enum message_kind kind, int value, int fd, const struct error *err)
{
	struct message message = {.kind = kind, .value = value};
	struct iovec data = {&message, err ? sizeof(message) : offsetof(struct message, err)};
	struct msghdr packet = {.msg_iov = &data, .msg_iovlen = 1};
	union control control = {0};

	if (err)
		message.err = *err;
	if (fd >= 0) {
		packet.msg_control = &control;
		packet.msg_controllen = CMSG_SPACE(sizeof(fd));
		control.alignment = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(fd)),
						     .cmsg_level = SOL_SOCKET,
						     .cmsg_type = SCM_RIGHTS};
		memcpy(control.space + CMSG_LEN(0), &fd, sizeof(fd));
	}
	return sendmsg(channel, &packet, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

bool message_receive(int channel, struct message *message)
{
	union control control;
	struct iovec data = {message, sizeof(*message)};
	struct msghdr packet = {.msg_iov = &data,
				.msg_iovlen = 1,
				.msg_control = &control,
				.msg_controllen = sizeof(control)};
	ssize_t size;

	/* If the other side closed with a message of ours unread, one read fails with ECONNRESET.
	 * What it sent before is still queued, and may be the exit status, so we read again. */
	do
		size = recvmsg(channel, &packet, MSG_CMSG_CLOEXEC);
	while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	if (size < (ssize_t)offsetof(struct message, err))
		return false;
	message->fd = -1;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&packet); part;
	     part = CMSG_NXTHDR(&packet, part)) {
		if (part->cmsg_type == SCM_RIGHTS)
			memcpy(&message->fd, CMSG_DATA(part), sizeof(message->fd));
		else if (part->cmsg_type == SCM_CREDENTIALS)
			memcpy(&message->pid, CMSG_DATA(part), sizeof(message->pid));
	}
	return true;
}
