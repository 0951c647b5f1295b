#include <sys/mman.h>
#include <sys/socket.h>

#include "wrappers/protocol/machine.h"
#include "wrappers/qemu/emulator.h"

int socket_call_make(const char *number)
{
	uint64_t fd;
	const size_t size = sizeof(struct socket_call) + MOST_OPTION_BYTES;

	if (!parse_number(number, INT_MAX, &fd) || ftruncate((int)fd, (off_t)size) < 0)
		return EINVAL;

	struct socket_call *call = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);

	if (call == MAP_FAILED || call->size > MOST_OPTION_BYTES)
		return EINVAL;

	int result =
		call->sets ? setsockopt(call->fd, call->level, call->option, call + 1, call->size)
			   : getsockopt(call->fd, call->level, call->option, call + 1, &call->size);

	call->result = result < 0 ? -errno : 0;
	return 0;
}
