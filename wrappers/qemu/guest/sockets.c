/* qemu refuses many options of sockets, and takes most others for an int. Their values have the
 * same layout on both machines, so the dispatcher makes those calls. */
#include "wrappers/protocol/machine.h"
#include "wrappers/qemu/guest/calls.h"

enum { IP = 0, SOCKET = 1, TCP = 6, UDP = 17, IPV6 = 41 };
enum { INVALID = 22, NO_SUCH_OPTION = 92, UNSUPPORTED = 95 };

static bool is_among(int option, const char *options)
{
	while (*options && *options != option)
		options++;
	return *options;
}

/* The others hold addresses or descriptors: those of filters and of the firewall. */
static bool is_plain(int level, int option)
{
	if (level == SOCKET)
		return !is_among(option, (const char[]){26, 50, 51, 52, 77, 0});
	if (level == IPV6)
		return option != 64 && option != 65;
	return level == TCP || level == UDP || (level == IP && option < 64);
}

/* SO_RCVTIMEO, SO_SNDTIMEO, SO_BINDTODEVICE, SO_PEERNAME, SO_TIMESTAMPING, SO_MAX_PACING_RATE,
 * SO_MEMINFO, SO_COOKIE, SO_PEERGROUPS, SO_TXTIME, three newer forms and SO_NETNS_COOKIE; TCP_INFO,
 * TCP_CONGESTION, TCP_MD5SIG, TCP_REPAIR_OPTIONS, TCP_CC_INFO, TCP_SAVED_SYN, TCP_REPAIR_WINDOW,
 * TCP_ULP, TCP_MD5SIG_EXT and TCP_FASTOPEN_KEY. */
static bool is_wider(int level, int option)
{
	if (level == SOCKET)
		return is_among(option, (const char[]){20, 21, 25, 28, 37, 47, 55, 57, 59, 61, 65,
						       66, 67, 71, 0});
	return level == TCP &&
	       is_among(option, (const char[]){11, 13, 14, 22, 26, 28, 29, 31, 32, 33, 0});
}

static long call_natively(struct socket_call request, void *value, unsigned *size)
{
	int memory = (int)call(MEMFD_CREATE, (long)"option", 1, 0, 0);
	char number[DECIMAL_SIZE];
	const char *argv[] = {NULL, SOCKET_OPTION, decimal((unsigned long)memory, number), NULL};
	long result = memory;

	request.size = *size < MOST_OPTION_BYTES ? *size : MOST_OPTION_BYTES;
	request.result = -NO_SUCH_OPTION;
	if (result >= 0)
		result = call(PWRITE, memory, (long)&request, sizeof(request), 0);
	if (result >= 0)
		result = call(PWRITE, memory, (long)value, request.size, sizeof(request));
	if (result >= 0) {
		run_dispatcher(WORKING_FOLDER, argv, (int[]){memory, request.fd, -1});
		call(PREAD, memory, (long)&request, sizeof(request), 0);
		result = request.result;
	}
	if (result >= 0 && !request.sets)
		call(PREAD, memory, (long)value, request.size < *size ? request.size : *size,
		     sizeof(request));
	if (!request.sets)
		*size = request.size;
	call(CLOSE, memory, 0, 0, 0);
	return result;
}

/* qemu passes on every option of TCP, so a refusal of one is the kernel's. */
static bool may_be_qemus(long result, int level)
{
	return level != TCP &&
	       (result == -NO_SUCH_OPTION || (result == -UNSUPPORTED && level == UDP));
}

int getsockopt(int fd, int level, int option, void *value, unsigned *size)
{
	bool is_cut = size && is_wider(level, option);
	long result = is_cut ? 0 : call5(GETSOCKOPT, fd, level, option, (long)value, (long)size);

	if ((is_cut || may_be_qemus(result, level)) && size && is_plain(level, option))
		result = call_natively((struct socket_call){fd, level, option, .sets = false},
				       value, size);
	return with_errno(result);
}

/* It sets the timeouts and the device rightly, and those are set often. */
int setsockopt(int fd, int level, int option, const void *value, unsigned size)
{
	bool is_cut =
		is_wider(level, option) && size != sizeof(int) && (level != SOCKET || option > 25);
	long result = is_cut ? -INVALID : call5(SETSOCKOPT, fd, level, option, (long)value, size);

	if ((is_cut || may_be_qemus(result, level)) && size <= MOST_OPTION_BYTES &&
	    is_plain(level, option))
		result = call_natively((struct socket_call){fd, level, option, .sets = true},
				       (void *)value, &size);
	return with_errno(result);
}
