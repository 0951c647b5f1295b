/* A call that traps while SIGSYS is blocked, or has another handler, would kill the program. So
 * the program only seems to have its way with that signal. */

#include "wrappers/interpose/calls.h"

enum { SIGNALS = 65, OWN_STACK = 1 << 20, LEAST_STACK = 32 << 10, HAS_RESTORER = 0x04000000 };
static const uint64_t OWN_BIT = UINT64_C(1) << (SIGSYS - 1);

typedef void signal_handler(int, siginfo_t *, void *);

/* As the kernel has it. */
struct action {
	signal_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

/* The child of a vfork shares these, and only ever takes handlers away, which leaves them alone. */
static signal_handler *handlers[SIGNALS];
static struct action for_sigsys;
static void (*serve_trap)(long number, ucontext_t *context);

/* Unwinders know a signal's frame by these two instructions. */
void end_signal(void);
__asm__(".text; nop; end_signal: movq $15, %rax; syscall");

static bool is_function(signal_handler *handler)
{
	return (uintptr_t)handler > (uintptr_t)SIG_IGN;
}

static uint64_t *mask_after(void *context)
{
	return (uint64_t *)&((ucontext_t *)context)->uc_sigmask;
}

/* Around each of the program's handlers. Its action, or sigsuspend, may block all signals, and
 * qemu's leaves them blocked. */
static void on_signal(int signal, siginfo_t *info, void *context)
{
	GATE(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&OWN_BIT, 0, sizeof(OWN_BIT));
	handlers[signal](signal, info, context);
	*mask_after(context) &= ~OWN_BIT;
}

static void on_sigsys(int signal, siginfo_t *info, void *context)
{
	if (info->si_code > 0 && info->si_errno == TRAP_MARK) {
		serve_trap(info->si_syscall, context);
	} else if (is_function(for_sigsys.handler)) {
		for_sigsys.handler(signal, info, context);
		*mask_after(context) &= ~OWN_BIT;
	} else if (!for_sigsys.handler) {
		GATE(SYS_rt_sigaction, SIGSYS, (long)&for_sigsys, 0, sizeof(OWN_BIT));
		GATE(SYS_kill, GATE(SYS_getpid, 0), SIGSYS);
	}
}

/* On a stack of its own, since that of musl's posix_spawn is too small for a signal. */
long signals_begin(void (*serve)(long number, ucontext_t *context))
{
	const struct action action = {on_sigsys,
				      SA_SIGINFO | SA_NODEFER | SA_ONSTACK | HAS_RESTORER,
				      .restorer = end_signal};
	long memory = GATE(SYS_mmap, 0, OWN_STACK, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const stack_t stack = {.ss_sp = (void *)memory, .ss_size = OWN_STACK};

	if (memory < 0)
		return memory;
	serve_trap = serve;
	GATE(SYS_sigaltstack, (long)&stack);
	GATE(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&OWN_BIT, 0, sizeof(OWN_BIT));
	return GATE(SYS_rt_sigaction, SIGSYS, (long)&action, 0, sizeof(OWN_BIT));
}

static long set_action(struct call *call)
{
	int signal = (int)call->arguments[0];
	const struct action *given = (const struct action *)call->arguments[1];
	struct action wanted = given ? *given : for_sigsys, before = for_sigsys;
	long result = 0;

	if (signal <= 0 || signal >= SIGNALS)
		return -EINVAL;

	signal_handler *earlier = handlers[signal];

	if (signal == SIGSYS) {
		for_sigsys = wanted;
	} else {
		if (given && is_function(wanted.handler)) {
			handlers[signal] = wanted.handler;
			wanted.handler = on_signal;
		}
		result = GATE(SYS_rt_sigaction, signal, given ? (long)&wanted : 0, (long)&before,
			      call->arguments[3]);
	}
	if (before.handler == on_signal)
		before.handler = earlier;
	if (result == 0 && call->arguments[2])
		*(struct action *)call->arguments[2] = before;
	return result;
}

/* The kernel takes the mask from the context when the handler returns. */
static long set_mask(struct call *call)
{
	const uint64_t *set = (const uint64_t *)call->arguments[1];
	uint64_t *mask = mask_after(call->context), before = *mask;
	int how = (int)call->arguments[0];

	if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
		return -EINVAL;
	if (set)
		*mask = how == SIG_UNBLOCK ? before & ~*set
					   : *set | (how == SIG_BLOCK ? before : 0);
	*mask &= ~OWN_BIT;
	if (call->arguments[2])
		*(uint64_t *)call->arguments[2] = before;
	return 0;
}

/* A thread that has a stack for signals keeps it, and one that is too small for us is not taken. */
static long set_stack(struct call *call)
{
	const stack_t *wanted = (const stack_t *)call->arguments[0];
	stack_t *own = &call->context->uc_stack, before = *own;

	if (wanted && before.ss_size != OWN_STACK &&
	    (wanted->ss_size >= LEAST_STACK || (wanted->ss_flags & SS_DISABLE)))
		*own = *wanted;
	if (call->arguments[1])
		*(stack_t *)call->arguments[1] = before;
	return 0;
}

const struct call_row signal_calls[] = {
	{SYS_rt_sigaction, .serve = set_action},
	{SYS_rt_sigprocmask, .serve = set_mask},
	{SYS_sigaltstack, .serve = set_stack},
	/* It can take all handlers from the child. The C library then calls clone. */
	{SYS_clone3, .serve = call_refuse},
	{0},
};
