/* How an emulated program's calls reach native libraries, under --gpu.
 *
 * qemu runs the program in its own process, at the same addresses, so pointers mean the same on
 * both sides. The guest library (guest.c) saves a call's registers, and makes a system call that
 * no kernel has. The bridge, a plugin of qemu's, sees that and does the rest. Where it needs guest
 * code to run, it returns with a callback, and the guest asks again once it has made that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BRIDGE_SYSCALL 0x6362

/* The guest's entry. It takes a module's number in the upper half of w16, and in the lower that of
 * a function. Module 0 is the guest's thunks. */
#define BRIDGE_ENTRY "crossbox_bridge_enter"
#define THUNK_COUNT 0x1000
#define THUNK_SIZE 8

/* guest.c has these offsets in its assembly. */
struct registers {
	uint64_t x[9], link;
	unsigned char *stack; /* the arguments that got no register */
	uint64_t function;    /* a number; in a callback, an address */
	_Alignas(16) unsigned char v[8][16];
	uint64_t stack_size; /* in a callback; a multiple of 16 */
};

/* Addresses in the guest library. */
struct services {
	uint64_t thunks;
	uint64_t expose;       /* (address, size): lets system calls use native memory */
	uint64_t print;	       /* (text, size): to the program's stdout */
	uint64_t start_worker; /* (): a thread that makes a REQUEST_WORK; returns 0 or an errno */
};

enum request_kind {
	REQUEST_CALL,
	REQUEST_RESUME, /* the callback has returned */
	REQUEST_WORK,	/* serves the callbacks of native threads, and never ends */
	REQUEST_SEARCH, /* the loader is about to try `path` */
	REQUEST_LOADED, /* it has mapped `path` at `base`, and run none of its code */
};

enum { BRIDGE_PATH_SIZE = 4096 };

struct request {
	enum request_kind kind;
	struct registers *registers;
	const struct services *services; /* NULL from the loader, which has no C library at hand */
	char **environment;

	const char *path;
	uint64_t base;
	char *other_path; /* BRIDGE_PATH_SIZE bytes for the answer to a search; "" keeps `path` */

	struct registers *callback; /* set by the bridge; NULL when the request is done */
};
