/* A callback has to return to qemu in the middle of a native call, and qemu's threads have small
 * stacks. So each request is served on a second stack, which keeps its place meanwhile. */
#include <pthread.h>

#include "wrappers/gpu/bridge.h"

enum { STACK_SIZE = 16 << 20, GUARD_SIZE = 64 << 10, SAVED_REGISTERS = 6 };

static PER_THREAD struct {
	char *stack;
	void *qemu_place, *own_place;
	struct request *request;
	bool is_exposed;
} self;

static pthread_key_t stack_key;

/* Not swapcontext: that restores a mask of signals, which qemu may have changed since. */
__attribute__((visibility("hidden"))) void switch_stack(void **from, void *to);
__asm__(".text\n"
	"switch_stack: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
	"mov %rsp, (%rdi); mov %rsi, %rsp\n"
	"pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");

static void return_to_guest(struct request *request, struct registers *callback)
{
	request->callback = callback;
	switch_stack(&self.own_place, self.qemu_place);
}

static void serve_until_resumed(void)
{
	while (self.request->kind != REQUEST_RESUME) {
		struct request *request = self.request;
		enum request_kind kind = request->kind;

		if (request->services && !self.is_exposed) {
			bridge.services = request->services;
			self.is_exposed = true;
			process_expose(self.stack + GUARD_SIZE, STACK_SIZE - GUARD_SIZE);
		}
		bridge_serve(kind, request);
		return_to_guest(request, NULL);
	}
}

static _Noreturn void begin(void)
{
	serve_until_resumed();
	bridge_stop("--gpu: a callback returned on another thread than its own");
}

static void free_stack(void *stack)
{
	munmap(stack, STACK_SIZE);
}

static void make_key(void)
{
	pthread_key_create(&stack_key, free_stack);
}

static void make_stack(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	self.stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (self.stack == MAP_FAILED || mprotect(self.stack, GUARD_SIZE, PROT_NONE) < 0)
		bridge_stop("--gpu: cannot make a stack for native code: %m");
	pthread_once(&once, make_key);
	pthread_setspecific(stack_key, self.stack);

	/* As if begin had been called from address 0. */
	void **top = (void **)(self.stack + STACK_SIZE);

	top[-2] = (void *)begin;
	self.own_place = top - 2 - SAVED_REGISTERS;
}

void stack_enter(struct request *request)
{
	if (!self.stack)
		make_stack();
	self.request = request;
	is_in_native_code = true;
	switch_stack(&self.qemu_place, self.own_place);
	is_in_native_code = false;
}

bool stack_can_call_guest(void)
{
	return is_in_native_code && self.stack && self.request->services;
}

void stack_call_guest(struct registers *callback)
{
	struct request *request = self.request;

	return_to_guest(request, callback);
	serve_until_resumed();
	if (self.request != request)
		bridge_stop("--gpu: a callback was left by longjmp or an exception\n"
			    "let each callback return");
}

uint64_t stack_call_service(uint64_t service, uint64_t first, uint64_t second)
{
	struct registers callback = {.x = {first, second}, .function = service};

	stack_call_guest(&callback);
	return callback.x[0];
}
