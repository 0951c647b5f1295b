/* What sends CUDA's front ends to qemu. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "wrappers/rules/cuda/x86.h"

#define SYSTEM "# 40 \"/usr/include/stdio.h\" 3 4\n"
#define OWN "# 2 \"main.cu\" 2\n"

static void extensions_are_found(void **state)
{
	(void)state;
	assert_int_equal(x86_in_source("__float80 a;"), X86_EXTENSION);
	assert_int_equal(x86_in_source("auto s = R\"(\")\"; sizeof(__float128)"), X86_EXTENSION);
	assert_int_equal(x86_in_source("__attribute__((__mode__ (__XF__)))"), X86_EXTENSION);
	assert_int_equal(x86_in_source("__attribute__((mode(TC)))"), X86_EXTENSION);
	assert_int_equal(x86_in_source("[[gnu::__stdcall__]]"), X86_EXTENSION);
	assert_int_equal(x86_in_source("f(1e-3Q)"), X86_EXTENSION);
	assert_int_equal(x86_in_source("1.w"), X86_EXTENSION);
	assert_int_equal(x86_in_source("__mode__ (__word__) mode; my__float80 = 1.5+q + 2.5_kw;"),
			 0);
	assert_int_equal(x86_in_source("# 1 \"/1.0w/cdecl\"\n__ ____ 1"), 0);
}

static void only_plain_uses_of_va_list_pass(void **state)
{
	(void)state;
	assert_int_equal(x86_in_source(SYSTEM
				       "typedef __builtin_va_list __gnuc_va_list;"
				       "using ::va_list; int f(int, va_list);"
				       "int g(int,\n __gnuc_va_list __arg, int);"
				       "{ va_list __args;\n __builtin_va_start(__args, a); }"),
			 0);
	assert_int_equal(x86_in_source(SYSTEM OWN "int g(int, va_list list);"), X86_VA_LIST);
	assert_int_equal(x86_in_source(SYSTEM "sizeof(va_list)"), X86_VA_LIST);
	assert_int_equal(x86_in_source(SYSTEM "struct s { va_list a, b; };"), X86_VA_LIST);
	assert_int_equal(x86_in_source(SYSTEM "typedef va_list other;"), X86_VA_LIST);
	assert_int_equal(x86_in_source(SYSTEM "using other = va_list;"), X86_VA_LIST);
	assert_int_equal(x86_in_source(SYSTEM "same<int, va_list, int>"), X86_VA_LIST);
}

static void lowered_code_shows_the_abi(void **state)
{
	(void)state;
	assert_true(x86_in_lowered_code("((*(((unsigned long *)__T12) - 1UL)) = __T0)"));
	assert_true(x86_in_lowered_code("struct __C1 { void (*f)(); long d;}; x = (q.d);"));
	assert_false(x86_in_lowered_code("struct __C1 { void (*f)(); long d;}; x = o->n;"));
	assert_false(x86_in_lowered_code("x = (q.f); _Znam(__T0); __cxa_vec_ctor(p);"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(extensions_are_found),
		cmocka_unit_test(only_plain_uses_of_va_list_pass),
		cmocka_unit_test(lowered_code_shows_the_abi),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
