/* The native end of the bridge: see protocol.h. It is preloaded into qemu, and is its plugin too.
 * Like the shim it is linked without a C library, and all but a few of its symbols are hidden. Of
 * base it has only elf_file and what the headers define, so no allocator. */
#pragma once

#include <dlfcn.h>
#include <ffi.h>

#include "base/base.h"
#include "wrappers/gpu/protocol.h"
#include "wrappers/protocol/gpu_glue.h"

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* plugin.c */
struct bridge {
	const struct bridge_message *message;
	const struct glue *glue;
	const struct glue_library *libraries;
	const struct glue_function *functions;
	const struct glue_type *types;
	const char *texts;
	const struct services *services; /* from the first call on */
};
extern struct bridge bridge;

static inline const char *glue_text_at(glue_text text)
{
	return bridge.texts + text;
}

/* Ends the process with a message and status 125. */
_Noreturn void bridge_stop(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* Zeroed. */
void *bridge_allocate(size_t size) __attribute__((returns_nonnull));
/* Around the tables that threads share; never around a call or a callback. */
void bridge_lock(void);
void bridge_unlock(void);
/* The guest overwrites the kind at the first callback. */
void bridge_serve(enum request_kind kind, struct request *request);

/* stack.c: native code has a stack of its own in each of the program's threads. */
void stack_enter(struct request *request);
/* Whether this is one of the program's threads, and within a request of the preloaded library. */
bool stack_can_call_guest(void);
void stack_call_guest(struct registers *callback);
uint64_t stack_call_service(uint64_t service, uint64_t first, uint64_t second);

/* arm.c: Arm's calling convention. */
struct arm_walk {
	struct registers *registers;
	bool is_writing;
	size_t general, floating, stack; /* what is used up */
};
/* Each copies between `value` and the registers. A large struct is written by its address. */
void arm_argument(struct arm_walk *walk, const struct glue_type *type, void *value);
void arm_result(struct arm_walk *walk, const struct glue_type *type, void *value);

/* values.c: what has to change on its way from one side to the other. */
enum side { SIDE_GUEST, SIDE_NATIVE };

/* The arguments of one call, each in memory of its own. */
struct arguments {
	const struct glue_type *types; /* the result's first */
	size_t count;
	void *values[MOST_ARGUMENTS], *result;
	const void *before[MOST_ARGUMENTS];
};
/* `memory` is aligned to 16, and has as many bytes as values_room says. */
size_t values_room(struct glue_span signature);
void values_lay_out(struct arguments *arguments, struct glue_span signature, unsigned char *memory);
void values_before_call(struct arguments *arguments, enum side callee);
void values_after_call(struct arguments *arguments, enum side callee);

/* shortcut.c */
enum { SHORTCUT_WORDS = 16 };
struct shortcut {
	uint8_t sources[SHORTCUT_WORDS]; /* of each native word: guest registers, then stack */
};
/* False if the function needs more than that. */
bool shortcut_make(struct glue_span signature, struct shortcut *shortcut);
void shortcut_call(const struct shortcut *shortcut, void *function, struct registers *registers);

/* calls.c */
struct target {
	const char *name;
	const struct glue_function *function; /* NULL for one that came as a pointer */
	const char *refusal;
	struct glue_span signature;
	void *address;
	ffi_cif *interface;
	bool has_shortcut;
	struct shortcut shortcut;
};
ffi_cif *interface_make(struct glue_span signature);
void call_forward(struct registers *registers);
/* Guest code that calls the target. */
uint64_t thunk_for(struct target target);
/* NULL if it is no thunk. */
void *thunk_target(uint64_t address);

/* callbacks.c */
void *callback_for(uint64_t function, struct glue_span signature);
/* 0 if it is none of those. */
uint64_t callback_target(const void *address);
_Noreturn void callbacks_work(void);
void callbacks_forget_workers(void);

/* objects.c */
void object_search(const char *path, char other_path[BRIDGE_PATH_SIZE]);
void object_loaded(const char *path, uint64_t base);
/* For the object whose code at `caller` has asked for a private table. Returns if it can do
 * without. */
void object_refuse(uint64_t caller);

/* process.c: what native libraries share with the program. */
extern PER_THREAD const char *running_function;
void process_prepare(void);
void process_share_environment(char **environment);
void process_flush_output(void);
/* Lets the program's system calls use native memory, which qemu takes for unmapped. */
void process_expose(void *address, size_t size);
/* A lasting copy, in such memory. */
const char *process_keep_text(const char *text);

/* signals.c */
extern PER_THREAD bool is_in_native_code;
void signals_note_action(uint64_t signal, const uint64_t *action);
