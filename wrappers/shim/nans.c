/* An invalid operation gives a negative NaN on x86, and a positive one on Arm. So the processor
 * traps each, runs that one instruction, and traps again for its result to be mended. */
#include <stdint.h>
#include <ucontext.h>
#include <xmmintrin.h>

#include "wrappers/shim/shim.h"

#define X86_NAN 0xfff8000000000000
#define ARM_NAN 0x7ff8000000000000

enum { REGISTERS = 16, SINGLE_STEP = 0x100 };

static uint64_t before[REGISTERS];

static uint64_t low_half(const ucontext_t *context, size_t number)
{
	uint64_t bits;

	memcpy(&bits, &context->uc_mcontext.fpregs->_xmm[number], sizeof(bits));
	return bits;
}

static void on_invalid(int number, siginfo_t *cause, void *state)
{
	ucontext_t *context = state;

	if (cause->si_code != FPE_FLTINV) {
		raise(signal(number, SIG_DFL) == SIG_ERR ? SIGKILL : number);
		return;
	}
	for (size_t i = 0; i < REGISTERS; i++)
		before[i] = low_half(context, i);
	context->uc_mcontext.fpregs->mxcsr |= _MM_MASK_INVALID;
	context->uc_mcontext.gregs[REG_EFL] |= SINGLE_STEP;
}

static void on_step(int number, siginfo_t *cause, void *state)
{
	ucontext_t *context = state;

	if (cause->si_code != TRAP_TRACE) {
		raise(signal(number, SIG_DFL) == SIG_ERR ? SIGKILL : number);
		return;
	}
	for (size_t i = 0; i < REGISTERS; i++)
		if (low_half(context, i) == X86_NAN && before[i] != X86_NAN)
			memcpy(&context->uc_mcontext.fpregs->_xmm[i], &(uint64_t){ARM_NAN},
			       sizeof(uint64_t));
	context->uc_mcontext.fpregs->mxcsr &= ~(unsigned)(_MM_MASK_INVALID | _MM_EXCEPT_INVALID);
	context->uc_mcontext.gregs[REG_EFL] &= ~SINGLE_STEP;
}

__attribute__((constructor)) static void trap_invalid_operations(void)
{
	sigset_t traps;

	if (!shim_message()->mends_nans)
		return;
	sigemptyset(&traps);
	sigaddset(&traps, SIGFPE);
	sigaddset(&traps, SIGTRAP);
	sigprocmask(SIG_UNBLOCK, &traps, NULL);
	sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_invalid, .sa_flags = SA_SIGINFO},
		  NULL);
	sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
		  NULL);
	_mm_setcsr(_mm_getcsr() & ~(unsigned)(_MM_MASK_INVALID | _MM_EXCEPT_INVALID));
}
