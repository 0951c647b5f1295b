/* The guest library is aarch64 code. Preloaded into a foreign program, it
 * gives that a fixed process id. Run as a program, it checks calls against the target's libm. */
#pragma once

/* Above the kernel's limit, so no signal can reach a process by it. */
enum { FIXED_PID = 1 << 24 };

/* The functions whose last bit depends on how libm was built, by the number of their arguments.
 * Each has a float version too. */
/* clang-format off */
#define LIBM_UNARY(X) \
	X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) \
	X(atanh) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(erf) \
	X(erfc) X(lgamma) X(tgamma)
/* clang-format on */
#define LIBM_BINARY(X) X(pow) X(atan2) X(hypot)

#define LIBM_NAME(name) LIBM_##name, LIBM_##name##f,
enum libm_function { LIBM_UNARY(LIBM_NAME) LIBM_BINARY(LIBM_NAME) };

/* The check reads these on standard input, and exits with 0 if it gets each result too. For a
 * question it writes its result back there. */
struct libm_call {
	enum libm_function function;
	int is_question;
	double x, y, result;
};

/* The number of the socket, for a rustc that only runs macros: see macros.h. */
#define MACROS_VARIABLE "CROSSBOX_MACROS"
