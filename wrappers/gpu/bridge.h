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
	const struct glue_type *types;	 /* of all glues */
	const struct services *services; /* from the first call on */
};
extern struct bridge bridge;

#define ON_ARM "leave that call out of this test, or run it on an Arm machine"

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

/* glue.c */
struct loaded_glue {
	const struct glue *head;
	const struct glue_function *functions;
	const char *texts;
	uint32_t first_type; /* what its spans count from */
	char twin[PATH_MAX];
};
enum { WHY_SIZE = 2048 };
/* NULL if there is none. `why` then has the cause, and a line with the remedy. */
struct loaded_glue *glue_find(const struct glue_key *key, const char *path, char why[WHY_SIZE]);
struct loaded_glue *glue_of_box(const struct glue_key *key);
const struct glue_function *glue_export(const struct loaded_glue *glue, const char *name);

/* modules.c */
struct module {
	const char *path;
	const struct gpu_library *library; /* NULL for a static runtime, or one of the box's own */
	struct glue_key key;
	uint32_t number;
	size_t count;
	const char **names;
	struct target **targets; /* each is complete before it is stored, and never changes */
	const struct loaded_glue *glue;
	void *handle;
};
enum { MOST_MODULES = 4096 };
extern struct module *modules[MOST_MODULES];
struct module *module_add(struct module wanted);
/* These end the program if they fail. */
const struct loaded_glue *module_glue(struct module *module);
const struct loaded_glue *driver_glue(void);
void *module_open(struct module *module);

/* calls.c */
struct target {
	const char *name;
	const struct glue_function *function; /* NULL for one that came as a pointer */
	const char *refusal;
	struct glue_span signature;
	uint32_t release; /* of its runtime, if it has one */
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
/* For a library that only native code has asked for. */
struct module *object_neighbour(const char *path);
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
/* The same for all that malloc has given by now. */
void process_expose_heap(void);
/* A lasting copy, in such memory. */
const char *process_keep_text(const char *text);

/* signals.c */
extern PER_THREAD bool is_in_native_code;
void signals_note_action(uint64_t signal, const uint64_t *action);
