/* What differs between x86_64 and aarch64, in a form that C, C++ and device code all take. */
#include <stdarg.h>
#include <stddef.h>

struct bits {
	char narrow : 3;
	int : 0;
	unsigned wide : 17;
	long : 5;
	short last : 9;
};

struct unnamed {
	char first;
	long : 1;
	char second;
};

#ifdef __CUDACC__ /* abi.cu has it, since it sends the front ends of CUDA 11 to qemu */
#define VA_LIST_SIZE 0
#else
#define VA_LIST_SIZE sizeof(va_list)
#endif

#define TYPE_FACTS                                                                                 \
	(char)-1, '\xff', (wchar_t)-1 > 0, L'\xffffffff' > 0, sizeof(struct bits),                 \
		__alignof__(struct bits), sizeof(struct unnamed), __alignof__(struct unnamed),     \
		VA_LIST_SIZE, sizeof(long double), __alignof__(max_align_t), "\x80"[0]

#define CAST_FACTS                                                                                 \
	(int)1e10, (int)-1e10, (unsigned)-1.5, (long)(unsigned long)-1e3, (short)7e4f,             \
		(char)300.0, (long)__builtin_inf(), (unsigned)5e9f

#define NAN_FACTS                                                                                  \
	0.0 / 0.0, -(0.0 / 0.0), __builtin_inf() - __builtin_inf(), __builtin_nan("0x123"),        \
		__builtin_nanf("7") * 2, __builtin_inf() * 0, (float)__builtin_nan("0xfffff"),     \
		1e308 * 10, 4.9e-324 / 2, (double)(long)1e19, (double)(int)__builtin_nan("")

#define LONG_DOUBLE_FACTS                                                                          \
	(double)(1.0L / 3 - (double)(1.0L / 3)), (double)((1.0L + 0x1p-100L) - 1.0L),              \
		(double)(0.1L - 0.1), (double)(1e-4940L * 1e4900L), 1.0L + 0x1p-70L > 1.0L
