/* The aarch64 end of the bridge: see protocol.h. The loader has it twice. As its auditor it tells
 * what is searched and loaded, and has no C library. Preloaded, it forwards calls. */
#include <stddef.h>

#include "wrappers/gpu/protocol.h"

#define WEAK __attribute__((weak))
#define HIDDEN __attribute__((visibility("hidden")))
#define QUOTED(text) #text
#define NUMBER(name) QUOTED(name)

enum { MPROTECT = 226, SIGPROCMASK = 135, SET_MASK = 2, READ_WRITE = 3, NO_THREADS = 38 };

WEAK extern char **environ;
WEAK extern void *stdout;
WEAK size_t fwrite(const void *data, size_t size, size_t count, void *file);
WEAK int pthread_create(unsigned long *thread, const void *attributes, void *(*start)(void *),
			void *argument);

HIDDEN long system_call(long first, long second, long third, long fourth, long number);
HIDDEN void invoke(struct registers *callback);
HIDDEN void forward(struct registers *registers);
HIDDEN extern const char thunks[];

_Static_assert(offsetof(struct registers, v) == 96 && sizeof(struct registers) == 240,
	       "the assembly has these");

#ifdef __aarch64__ /* the linter reads this file as x86_64 code */
// clang-format off
#define FRAME_BEGIN ".cfi_startproc; stp x29, x30, [sp, -32]!; mov x29, sp;" \
	".cfi_def_cfa x29, 32; .cfi_offset x29, -32; .cfi_offset x30, -24\n"
#define FRAME_END "mov sp, x29; ldp x29, x30, [sp], 32; ret; .cfi_endproc\n"
__asm__(".text\n"
	"system_call: mov x8, x4; svc 0; ret\n"

	".global " BRIDGE_ENTRY "; .type " BRIDGE_ENTRY ", %function\n"
	BRIDGE_ENTRY ": enter:" FRAME_BEGIN
	"sub sp, sp, 240; add x9, x29, 32\n"
	"stp x0, x1, [sp]; stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]\n"
	"stp x8, x30, [sp, 64]; stp x9, x16, [sp, 80]\n"
	"stp q0, q1, [sp, 96]; stp q2, q3, [sp, 128]; stp q4, q5, [sp, 160]; stp q6, q7, [sp, 192]\n"
	"mov x0, sp; bl forward\n"
	"ldp x0, x1, [sp]; ldp q0, q1, [sp, 96]; ldp q2, q3, [sp, 128]\n"
	FRAME_END

	"invoke:" FRAME_BEGIN
	"str x0, [x29, 16]; mov x9, x0; ldp x10, x16, [x9, 80]; ldr x11, [x9, 224]\n"
	"1: cbz x11, 2f; sub x11, x11, 16; ldr q0, [x10, x11]; str q0, [sp, -16]!; b 1b\n"
	"2: ldp x0, x1, [x9]; ldp x2, x3, [x9, 16]; ldp x4, x5, [x9, 32]; ldp x6, x7, [x9, 48]\n"
	"ldr x8, [x9, 64]\n"
	"ldp q0, q1, [x9, 96]; ldp q2, q3, [x9, 128]; ldp q4, q5, [x9, 160]; ldp q6, q7, [x9, 192]\n"
	"blr x16; ldr x9, [x29, 16]\n"
	"stp x0, x1, [x9]; stp q0, q1, [x9, 96]; stp q2, q3, [x9, 128]\n"
	FRAME_END

	"thunks: .set number, 0\n"
	".rept " NUMBER(THUNK_COUNT) "; mov w16, number; b enter; .set number, number + 1; .endr\n");
// clang-format on
#endif

static void ask(struct request *request)
{
	for (;;) {
		system_call((long)request, 0, 0, 0, BRIDGE_SYSCALL);
		if (!request->callback)
			return;
		invoke(request->callback);
		request->kind = REQUEST_RESUME;
	}
}

static void expose(long address, long size)
{
	system_call(address, size, READ_WRITE, 0, MPROTECT);
}

static void print(const char *text, size_t size)
{
	fwrite(text, 1, size, stdout);
}

static int start_worker(void);

static const struct services services = {(uint64_t)thunks, (uint64_t)expose, (uint64_t)print,
					 (uint64_t)start_worker};

static void *work(void *unused)
{
	ask(&(struct request){.kind = REQUEST_WORK, .services = &services});
	return unused;
}

/* The program's signals are not for this thread, which it knows nothing of. glibc keeps 32 and 33
 * to itself. */
static int start_worker(void)
{
	unsigned long thread, blocked = ~(3UL << 31), before;

	if (!pthread_create)
		return NO_THREADS;
	system_call(SET_MASK, (long)&blocked, (long)&before, sizeof(before), SIGPROCMASK);

	int error = pthread_create(&thread, NULL, work, NULL);

	system_call(SET_MASK, (long)&before, 0, sizeof(before), SIGPROCMASK);
	return error;
}

void forward(struct registers *registers)
{
	ask(&(struct request){.kind = REQUEST_CALL,
			      .registers = registers,
			      .services = &services,
			      .environment = environ});
}

unsigned la_version(unsigned version)
{
	return version;
}

char *la_objsearch(char *name, uintptr_t *cookie, unsigned stage)
{
	static char other[BRIDGE_PATH_SIZE];

	(void)cookie;
	(void)stage;
	if (name == other)
		return name;
	ask(&(struct request){.kind = REQUEST_SEARCH, .path = name, .other_path = other});
	return *other ? other : name;
}

/* The start of struct link_map. */
struct object {
	uint64_t base;
	const char *name;
};

unsigned la_objopen(const struct object *object, long space, uintptr_t *cookie)
{
	(void)space;
	(void)cookie;
	ask(&(struct request){.kind = REQUEST_LOADED, .path = object->name, .base = object->base});
	return 0;
}

/* Takes the last library off the variable, if it has this name. False if none is left. */
static bool shorten(char *variable, const char *name)
{
	char *last = NULL;

	while (*name)
		if (*variable++ != *name++)
			return true;
	for (; *variable; variable++)
		if (*variable == ':')
			last = variable;
	if (last)
		*last = '\0';
	return last;
}

/* The auditor comes too early for this: the loader has yet to read LD_PRELOAD. */
__attribute__((constructor)) static void restore_variables(int argc, char **argv, char **envp)
{
	(void)argc;
	(void)argv;
	if (!&environ)
		return;

	char **kept = environ ? environ : envp;

	for (char **each = kept; *each; each++)
		if (shorten(*each, "LD_PRELOAD=") && shorten(*each, "LD_AUDIT="))
			*kept++ = *each;
	*kept = NULL;
}
