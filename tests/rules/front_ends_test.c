/* What sends CUDA's front ends to qemu. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#undef fail

#include "base/text.h"
#include "wrappers/rules/cuda/cuda.h"

#define SYSTEM "# 40 \"/usr/include/stdio.h\" 3 4\n"
#define OWN "# 2 \"main.cu\" 2\n"

static void check_unsafe(const char *source)
{
	assert_string_equal(source_judge(source).unsafe ? "unsafe" : source, "unsafe");
}

static void what_is_not_known_is_unsafe(void **state)
{
	static const char *const sources[] = {"__float80 a;",
					      "auto s = R\"(\")\"; sizeof(__float128)",
					      "__attribute__((__mode__ (__XF__)))",
					      "__attribute__((aligned(8), next_year))",
					      "[[gnu::__stdcall__]]",
					      "__attribute__((__aarch64_vector_pcs__)) void f();",
					      "decltype(_ZGVnN4v_cosf) *p;",
					      "f(1e-3Q)",
					      "1.w",
					      "__fp16 h;",
					      "_Float16 h;",
					      "_Float32 f;",
					      "1.5f64",
					      "__builtin_next_year(1)",
					      "1e-50f",
					      "1e39f",
					      "1e-400",
					      "16777217.0f",
					      "1.0f256"};

	(void)state;
	TABLE_EACH (source, sources)
		check_unsafe(format(OWN "%s", *source));
}

static void everyday_code_is_safe(void **state)
{
	(void)state;
	assert_null(source_judge("__mode__ (__word__) mode; my__float80 = 1.5+q + 2.5_kw;").unsafe);
	assert_null(source_judge("# 1 \"/1.0w/cdecl\"\n__ ____ 1 \"1e-50f __fp16\" '\"'").unsafe);
	assert_null(source_judge(OWN "0.1f + 1e-38f + 1e308 + 0x1p-3 + 1'000ull + .5L").unsafe);
	assert_null(source_judge("# 9 \"/usr/include/bits/math-vector.h\" 3\n"
				 "__attribute__((__aarch64_vector_pcs__)) v _ZGVnN4v_cosf(v);")
			    .unsafe);
}

/* Each finite value of the two types, by its bits. */
static void every_half_literal_is_unsafe(void **state)
{
	(void)state;
	for (int bits = 0; bits < 0x7f80; bits++) {
		if (bits < 0x7c00)
			check_unsafe(format(OWN "0x%xp%df16",
					    (bits & 0x3ff) | (bits >> 10 ? 0x400 : 0),
					    (bits >> 10 ? bits >> 10 : 1) - 25));
		check_unsafe(format(OWN "0x%xp%dBF16", (bits & 0x7f) | (bits >> 7 ? 0x80 : 0),
				    (bits >> 7 ? bits >> 7 : 1) - 134));
	}
}

static void only_plain_uses_of_va_list_pass(void **state)
{
	static const char *const showing[] = {
		(OWN "int g(int, va_list list);"), "sizeof(va_list)",
		"struct s { va_list a, b; };",	   "typedef va_list other;",
		"using other = va_list;",	   "same<int, va_list, int>"};

	(void)state;
	assert_false(source_judge(SYSTEM "typedef __builtin_va_list __gnuc_va_list;"
					 "using ::va_list; int f(int, va_list);"
					 "int g(int,\n __gnuc_va_list __arg, int);"
					 "{ va_list __args;\n __builtin_va_start(__args, a); }")
			     .shows_va_list);
	TABLE_EACH (source, showing)
		assert_true(source_judge(format(SYSTEM "%s", *source)).shows_va_list);
}

static void lowered_code_shows_the_abi(void **state)
{
	(void)state;
	assert_non_null(lowered_against_twin("p = _ZN4CellnaEm(__T0);"));
	assert_non_null(lowered_against_twin("struct __C1 { void (*f)(); long d;}; x = (q.d);"));
	assert_null(lowered_against_twin("struct __C1 { void (*f)(); long d;}; x = o->n;"));
	assert_null(lowered_against_twin("x = (q.f); _Znam(__T0); __cxa_vec_ctor(p);"));
	assert_false(lowered_uses_virtuals("struct _ZSt9exception { const long *__vptr;};"));
	assert_false(lowered_uses_virtuals("struct B { const long *__b_1A___vptr;};"));
	assert_null(lowered_against_twin("_ZZN4Impl8CopyCudaEPvmEUlvE_"));
	assert_non_null(lowered_against_twin("_ZN5Vec3fdaEPvm(p);"));
	assert_false(casts_floating_constant("(half)(-__builtin_inff())", false));
	assert_true(casts_floating_constant("(unsigned)(__builtin_inff() * (0))", false));
	assert_true(lowered_uses_virtuals("table = this->__vptr;"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_not_known_is_unsafe),
		cmocka_unit_test(everyday_code_is_safe),
		cmocka_unit_test(every_half_literal_is_unsafe),
		cmocka_unit_test(only_plain_uses_of_va_list_pass),
		cmocka_unit_test(lowered_code_shows_the_abi),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
