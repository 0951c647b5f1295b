/* What a program without namespaces has init do for it. Landlock covers neither the owner, mode,
 * times and attributes of a file nor, on most kernels, what a socket connects to. So the seccomp
 * filter refuses those calls, whoever makes them, and init makes those that stay inside the run.
 *
 * A request is one packet. It brings a pipe for the result, the file or the socket, and for a
 * connection to a named socket that socket's file. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/socket.h>
#include <time.h>

enum broker_verb {
	BROKER_CHMOD,	     /* the mode */
	BROKER_CHOWN,	     /* the user and the group */
	BROKER_TIMES,	     /* `times`, unless the first number is 0 */
	BROKER_SET_XATTR,    /* `name`, and the flags; the value ends the packet */
	BROKER_REMOVE_XATTR, /* `name` */
	BROKER_LISTEN,	     /* the backlog */
	BROKER_CONNECT,	     /* `address`, and its size */
};

struct broker_request {
	enum broker_verb verb;
	uint32_t numbers[2];
	union {
		struct timespec times[2];
		char name[NAME_MAX + 1];
		struct sockaddr_storage address;
	};
};

enum { BROKER_MOST_VALUE = 1 << 16 };
