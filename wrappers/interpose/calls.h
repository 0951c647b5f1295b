/* The interposer's answers, by kind of call. Each returns what the call does, or a negative errno.
 */
#pragma once

#include <ucontext.h>

#include "base/base.h"
#include "wrappers/interpose/gate.h"
#include "wrappers/interpose/paths.h"
#include "wrappers/protocol/broker.h"

struct call {
	const struct path_map *map;
	const char *map_file;
	long number, arguments[6];
	const struct call_row *row;
	ucontext_t *context;
};

/* Arguments count from 1 here, and 0 is none. */
struct path_argument {
	unsigned char dir, path;
	unsigned char follow; /* enum follow */
	bool changes;
};

struct call_row {
	long number;
	long (*serve)(struct call *call);
	struct path_argument paths[2];
	unsigned char flags; /* the argument that may have AT_SYMLINK_NOFOLLOW */
	unsigned char first; /* the first argument after the file's */
};

/* Each ends in a row without `serve`. */
extern const struct call_row exec_calls[], signal_calls[], file_calls[], attribute_calls[],
	socket_calls[];

static inline long call_argument(const struct call *call, unsigned place)
{
	return place ? call->arguments[place - 1] : 0;
}

/* As an older kernel does, for calls that have an older form. */
long call_refuse(struct call *call);
/* One of the row's paths. The call is left with the host's in its place. */
long call_resolve(struct call *call, const struct path_argument *argument, struct resolved *to);
/* `other` may be -1. */
long broker_ask(const struct call *call, const struct broker_request *request, long fd, long other,
		const void *value, size_t size);

/* Installs the handler of SIGSYS, which calls `serve` for the traps that carry TRAP_MARK. */
long signals_begin(void (*serve)(long number, ucontext_t *context));
enum { TRAP_MARK = 0x6362 };
