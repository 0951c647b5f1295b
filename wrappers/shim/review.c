/* Stopping a twin. In a run that the dispatcher reviews, that is at each point where a compiler's
 * answer may come from its own machine, and the dispatcher starts again under qemu. */
#include <fnmatch.h>
#include <fpu_control.h>
#include <link.h>
#include <xmmintrin.h>

#include "base/status.h"
#include "wrappers/protocol/precompiled.h"
#include "wrappers/shim/shim.h"

static const char *folding_start, *folding_end;

/* LLVM writes an output under a temporary name, and removes that when it is interrupted. */
void llvm_clean_up(void) __asm__("_ZN4llvm3sys20RunInterruptHandlersEv") __attribute__((weak));

void shim_hand_to_qemu(void)
{
	if (llvm_clean_up)
		llvm_clean_up();
	shim_message()->report->wants_qemu = true;
	_exit(1);
}

static void on_trap(int number)
{
	(void)number;
	shim_hand_to_qemu();
}

static void find_folding_function(const char *name)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info ignored;

	folding_start = dlsym(RTLD_DEFAULT, name);
	if (!dladdr1(folding_start, &ignored, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		shim_hand_to_qemu();
	folding_end = folding_start + symbol->st_size;
}

/* The two machines differ in just those operations that IEEE 754 calls invalid: x86 makes a
 * negative NaN where Arm makes a positive one, and it does not saturate a conversion to an integer.
 * So those trap, in each thread, as a division of integers by zero does anyway. */
__attribute__((constructor)) static void begin_watching(void)
{
	fpu_control_t x87;

	if (!shim_message()->report)
		return;
	if (shim_message()->folding_function)
		find_folding_function(shim_message()->folding_function);
	NEXT(sigaction)(SIGFPE, &(struct sigaction){.sa_handler = on_trap}, NULL);
	_mm_setcsr(_mm_getcsr() & ~(unsigned)(_MM_MASK_INVALID | _MM_EXCEPT_INVALID));
	_FPU_GETCW(x87);
	x87 &= (fpu_control_t)~_FPU_MASK_IM;
	_FPU_SETCW(x87);
}

/* Compilers catch SIGFPE to report a crash. */
int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	return NEXT(sigaction)(number, number == SIGFPE && shim_message()->report ? NULL : action,
			       old);
}

sighandler_t signal(int number, sighandler_t handler)
{
	return number == SIGFPE && shim_message()->report ? SIG_DFL : NEXT(signal)(number, handler);
}

/* C fixes only the sign of the result. On Arm its size even depends on the strings' addresses. */
int strncmp(const char *one, const char *other, size_t size)
{
	const char *caller = __builtin_return_address(0);
	int order = NEXT(strncmp)(one, other, size);

	if (caller < folding_end && caller >= folding_start && order)
		shim_hand_to_qemu();
	return order;
}

static bool is_own_image(int fd, const struct stat *status)
{
	struct precompiled_end end;

	return pread(fd, &end, sizeof(end), status->st_size - (off_t)sizeof(end)) == sizeof(end) &&
	       memcmp(end.mark, PRECOMPILED_MARK, sizeof(PRECOMPILED_MARK)) == 0;
}

static void list_input(const char *path, struct shim_report *report)
{
	size_t size = strlen(path) + 1;

	if (size > sizeof(report->inputs) - report->inputs_size)
		shim_hand_to_qemu();
	memcpy(report->inputs + report->inputs_size, path, size);
	report->inputs_size += size;
}

void shim_judge_input(const char *path, int fd)
{
	struct shim_report *report = shim_message()->report;
	struct stat status;

	if (fnmatch(PRECOMPILED_NAMES, path, FNM_LEADING_DIR) != 0) {
		if (report->lists_inputs)
			list_input(path, report);
	} else if (syscall(SYS_fstat, fd, &status) < 0 || !is_own_image(fd, &status)) {
		shim_hand_to_qemu();
	}
}

void shim_stop(const char *action, const char *object)
{
	fflush(NULL);
	dprintf(STDERR_FILENO,
		"crossbox: %s runs as its x86_64 twin, which cannot %s %s\n"
		"  run the command with --emulate\n",
		shim_message()->program, action, object);
	close(open(shim_message()->stop_note, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
	_exit(STATUS_FAILED);
}
