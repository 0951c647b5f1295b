/* The dispatcher's spelling of literals, against glibc's own binary128. */
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "wrappers/rules/cuda/cuda.h"

static void check_source(const char *source, const char *expected)
{
	char *text = NULL;
	size_t size;
	FILE *to = open_memstream(&text, &size);

	assert_true(literals_respell(source, CUDAFE_DIGITS, to));
	fclose(to);
	assert_string_equal(text, expected);
	free(text);
}

/* The expected spellings are those of the aarch64 cudafe++. */
static void literals_get_the_arm_spelling(void **state)
{
	(void)state;
	check_source("f((0.7), (1.3F), (1.0E10), (1.0E19), (0.0))",
		     "f((0.6999999999999999556), (1.299999952F), (10000000000.0), (1e+19), (0.0))");
	check_source("NAME(13MatrixMul, 3exp)", "NAME(13MatrixMul, 3exp)");
	check_source("(1.4E-45F) (4.9E-324)", "(1.401298464e-45F) (4.940656458412465442e-324)");
	check_source("(3.1415926535897932384626433832795028L) (6.5E-4966L) (0.0L)",
		     "(3.141592653589793238462643383279503L) "
		     "(6.475175119438025110924438958227647e-4966L) (0.0L)");
}

static void all_else_is_left_alone(void **state)
{
	const char *source =
		"#pragma x 0.7\nx1.e2 = \"0.7\\\" 0.7\" + '\"' + 10 + 0x1.8p1 + 0xE + 0.7_km;";

	(void)state;
	check_source(source, source);
}

#ifndef __clang__ /* it lacks _Float128 */
static void quads_agree_with_glibc(void **state)
{
	unsigned seed = 1;

	(void)state;
	for (int i = 0; i < 3000; i++) {
		char literal[80], ours[QUAD_TEXT_SIZE], theirs[QUAD_TEXT_SIZE];
		int length = 1 + rand_r(&seed) % 36, range = i % 10 ? 40 : 4930;

		for (int digit = 0; digit <= length; digit++)
			literal[digit] = (char)(digit == 1 ? '.' : '1' + rand_r(&seed) % 9);
		sprintf(literal + length + 1, "E%d", rand_r(&seed) % (2 * range + 30) - range - 30);
		strfromf128(theirs, sizeof(theirs), i % 3 ? "%.34g" : "%.35g",
			    strtof128(literal, NULL));
		assert_true(quad_print(literal, i % 3 ? 34 : 35, ours));
		assert_string_equal(ours, theirs);
	}
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(literals_get_the_arm_spelling),
		cmocka_unit_test(all_else_is_left_alone),
#ifndef __clang__
		cmocka_unit_test(quads_agree_with_glibc),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
