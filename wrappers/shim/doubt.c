/* In a run that the dispatcher reviews: noticing each point at which a compiler's answer may come
 * from its own machine. The twin stops there, and the dispatcher starts again under qemu. */
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fpu_control.h>
#include <link.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "wrappers/shim/shim.h"

static const char *folder_start, *folder_end;

static _Noreturn void doubt(void)
{
	shim_message()->report->is_in_doubt = true;
	_exit(1);
}

static void on_trap(int number)
{
	(void)number;
	doubt();
}

static void find_folder(const char *name)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info ignored;

	folder_start = dlsym(RTLD_DEFAULT, name);
	if (!dladdr1(folder_start, &ignored, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		doubt();
	folder_end = folder_start + symbol->st_size;
}

/* The two machines differ in just those operations that IEEE 754 calls invalid: x86 makes a
 * negative NaN where Arm makes a positive one, and it does not saturate a conversion to an integer.
 * So those trap, in each thread, as a division of integers by zero does anyway. */
__attribute__((constructor)) static void begin_watching(void)
{
	fpu_control_t x87;

	if (!shim_message()->report)
		return;
	if (shim_message()->strncmp_folder)
		find_folder(shim_message()->strncmp_folder);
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

	if (caller < folder_end && caller >= folder_start && order)
		doubt();
	return order;
}

int open(const char *path, int flags, ...)
{
	const char *pattern = shim_message()->report ? shim_message()->foreign_files : NULL;
	bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	va_list rest;

	va_start(rest, flags);
	mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
	va_end(rest);

	if (pattern && fnmatch(pattern, path, FNM_LEADING_DIR) == 0 && access(path, R_OK) == 0)
		doubt();
	return openat(AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* ptxas asks this of pow in every compile, and any libm has the exact answer. */
static bool is_power_of_two(const struct libm_call *call)
{
	unsigned long bits;

	memcpy(&bits, &call->x, sizeof(bits));
	return call->function == LIBM_pow && bits << 12 == 0 && isless(fabs(call->y), 2000) &&
	       call->y == (int)call->y;
}

static void record(struct libm_call call)
{
	struct shim_report *report = shim_message()->report;

	if (!report || is_power_of_two(&call))
		return;

	unsigned place = __atomic_fetch_add(&report->call_count, 1, __ATOMIC_RELAXED);

	if (place >= sizeof(report->calls) / sizeof(call))
		doubt();
	report->calls[place] = call;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define RECORDING(type, name, parameters, arguments, second)                                       \
	type name parameters                                                                       \
	{                                                                                          \
		type result = NEXT(name) arguments;                                                \
		record((struct libm_call){LIBM_##name, x, second, result});                        \
		return result;                                                                     \
	}
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name)                                                                                \
	RECORDING(double, name, (double x), (x), 0) RECORDING(float, name##f, (float x), (x), 0)
#define BINARY(name)                                                                               \
	RECORDING(double, name, (double x, double y), (x, y), y)                                   \
	RECORDING(float, name##f, (float x, float y), (x, y), y)

LIBM_UNARY(UNARY)
LIBM_BINARY(BINARY)
