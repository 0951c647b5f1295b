/* Built without a C library's headers and files: its symbols come from the box's own. */
#include "wrappers/protocol/guest.h"

long read(int fd, void *buffer, unsigned long size);
long write(int fd, const void *buffer, unsigned long size);
_Noreturn void _exit(int status);

/* Without this, the loader would take the file for a static program, and load no libm. */
__attribute__((section(".interp"), used)) static const char loader[] = "/lib/ld-linux-aarch64.so.1";

int getpid(void)
{
	return FIXED_PID;
}

#define DECLARE_UNARY(name)                                                                        \
	double name(double x);                                                                     \
	float name##f(float x);
#define DECLARE_BINARY(name)                                                                       \
	double name(double x, double y);                                                           \
	float name##f(float x, float y);
LIBM_UNARY(DECLARE_UNARY)
LIBM_BINARY(DECLARE_BINARY)

#define UNARY(name)                                                                                \
	case LIBM_##name:                                                                          \
		return name(call->x);                                                              \
	case LIBM_##name##f:                                                                       \
		return name##f((float)call->x);
#define BINARY(name)                                                                               \
	case LIBM_##name:                                                                          \
		return name(call->x, call->y);                                                     \
	case LIBM_##name##f:                                                                       \
		return name##f((float)call->x, (float)call->y);

static double evaluate(const struct libm_call *call)
{
	switch (call->function) {
		LIBM_UNARY(UNARY)
		LIBM_BINARY(BINARY)
	}
	_exit(1);
}

_Noreturn void check_libm(void)
{
	struct libm_call call;
	long size;

	while ((size = read(0, &call, sizeof(call))) == sizeof(call)) {
		union {
			double value;
			unsigned long bits;
		} theirs = {call.result}, ours = {evaluate(&call)};

		if (call.is_question ? write(0, &ours, sizeof(ours)) < 0 : theirs.bits != ours.bits)
			_exit(1);
	}
	_exit(size != 0);
}
