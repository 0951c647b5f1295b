/* Rust's procedural macros, for rustc's twin. A macro is aarch64 code, so it runs where it would
 * without the twin: in the target's rustc, under qemu. A library preloaded there takes the place of
 * that rustc's main, and serves the twin through a socket.
 *
 * rustc and a macro already talk by passing buffers through a few C functions, so that each may
 * have another standard library. Those buffers are all that has to cross.
 *
 * Both ends include this, after they have declared send and recv. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "wrappers/protocol/guest.h"

#define DECLARATIONS_PREFIX "__rustc_proc_macro_decls_"

/* Rust's types, as both machines lay them out. Rust does not promise them, so a probe tries them.
 */
struct rust_buffer {
	char *data;
	size_t size, room;
	struct rust_buffer (*reserve)(struct rust_buffer buffer, size_t more);
	void (*drop)(struct rust_buffer buffer);
};

struct rust_call {
	struct rust_buffer input;
	struct rust_buffer (*ask)(void *compiler, struct rust_buffer question);
	void *compiler;
	bool shows_panics;
};

struct rust_slice {
	void *items;
	size_t count;
};

struct rust_client {
	void *counters; /* from which rustc numbers its handles; or a function that returns them */
	struct rust_buffer (*run)(struct rust_call call);
};

enum { RUST_DERIVE = 0, MOST_MACROS = 1024, COUNTER_BYTES = 128 };

struct rust_macro {
	unsigned kind;
	struct rust_slice name;
	union {
		struct rust_client client;
		struct {
			struct rust_slice attributes; /* of texts */
			struct rust_client client;
		} derive;
	};
};

static inline struct rust_client *client_of(struct rust_macro *macro)
{
	return macro->kind == RUST_DERIVE ? &macro->derive.client : &macro->client;
}

/* What each frame means, with its number and its bytes. */
enum frame_kind {
	/* From the twin. */
	FRAME_LOAD, /* a library's path and its symbol, each with its NUL */
	FRAME_RUN,  /* the macro's place among all that are loaded; its input */
	FRAME_ANSWER,
	/* To the twin. */
	FRAME_MACRO,	 /* its kind; its name */
	FRAME_ATTRIBUTE, /* of the last macro */
	FRAME_LOADED,	 /* whether the counters come from a function; the counters */
	FRAME_QUESTION,
	FRAME_OUTPUT,
};

/* Most frames are short, and so take one system call. */
struct frame {
	enum frame_kind kind;
	unsigned number;
	size_t size;
	char start[240];
};

enum { WAIT_FOR_ALL = 0x100, NO_SIGNAL = 0x4000 };

static inline bool frame_send(int socket, enum frame_kind kind, unsigned number, const void *data,
			      size_t size)
{
	struct frame frame = {kind, number, size, ""};
	size_t start = size < sizeof(frame.start) ? size : sizeof(frame.start), rest = size - start;

	__builtin_memcpy(frame.start, data, start);
	return send(socket, &frame, sizeof(frame), NO_SIGNAL) == sizeof(frame) &&
	       (!rest || send(socket, (const char *)data + start, rest, NO_SIGNAL) == (long)rest);
}

static inline bool frame_receive(int socket, struct frame *frame, struct rust_buffer *bytes)
{
	if (recv(socket, frame, sizeof(*frame), WAIT_FOR_ALL) != sizeof(*frame))
		return false;

	size_t start = frame->size < sizeof(frame->start) ? frame->size : sizeof(frame->start),
	       rest = frame->size - start;

	bytes->size = 0;
	if (bytes->room <= frame->size)
		*bytes = bytes->reserve(*bytes, frame->size + 1);
	bytes->size = frame->size;
	__builtin_memcpy(bytes->data, frame->start, start);
	return !rest || recv(socket, bytes->data + start, rest, WAIT_FOR_ALL) == (long)rest;
}

static inline struct rust_buffer buffer_reserve(struct rust_buffer buffer, size_t more)
{
	buffer.room = 2 * (buffer.size + more);
	buffer.data = __builtin_realloc(buffer.data, buffer.room);
	if (!buffer.data)
		__builtin_abort();
	return buffer;
}

static inline void buffer_drop(struct rust_buffer buffer)
{
	__builtin_free(buffer.data);
}

#define EMPTY_BUFFER ((struct rust_buffer){.reserve = buffer_reserve, .drop = buffer_drop})
