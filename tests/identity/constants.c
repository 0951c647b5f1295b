/* constants SEED COUNT KIND: writes a source file of constant expressions, for compilers to fold.
 * KIND is c, or cuda for the same in device code as well. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PICK(table) ((table)[below(sizeof(table) / sizeof(*(table)))])

static uint64_t state;

static uint64_t below(uint64_t limit)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 24) % limit;
}

static void literal(const char *suffix)
{
	static const char *const edges[] = {
		"0.0",	 "-0.0", "1.0",		 "0.1",		  "1e-38",	  "3e38",
		"1e-44", "-1.5", "2147483648.0", "-2147483649.0", "4294967296.0", "1e19"};

	if (below(5) == 0)
		printf("(%s%s)", PICK(edges), suffix);
	else
		printf("(%s%d.%09d%09de%d%s)", below(4) ? "" : "-", (int)below(10),
		       (int)below(1000000000), (int)below(1000000000), (int)below(6) - 3, suffix);
}

static void real(int depth, const char *suffix)
{
	static const char *const unary[] = {"sin",   "cos",   "tan",  "exp",  "exp2", "log",
					    "log2",  "log10", "sqrt", "cbrt", "atan", "asin",
					    "acos",  "sinh",  "cosh", "tanh", "erf",  "expm1",
					    "log1p", "rint",  "floor"};
	static const char *const binary[] = {"pow", "atan2", "fmod", "hypot", "fmin", "remainder"};
	static const char *const operators[] = {"+", "-", "*", "/"};
	const char *variant = *suffix == 'L' ? "l" : suffix;
	uint64_t choice = depth ? below(5) : 0;

	if (choice == 0) {
		literal(suffix);
		return;
	}
	printf("%s%s(",
	       choice <= 2   ? PICK(unary)
	       : choice == 3 ? PICK(binary)
			     : "",
	       choice <= 3 ? variant : "");
	real(depth - 1, suffix);
	if (choice >= 3) {
		printf("%s", choice == 3 ? "," : PICK(operators));
		real(depth - 1, suffix);
	}
	printf(")");
}

static void function(const char *head, int count, bool has_long_double)
{
	static const char *const integers[] = {"char",	   "short", "int",
					       "unsigned", "long",  "unsigned long"};
	static const char *const suffixes[] = {"", "f", "L"};

	printf("%s(double *reals, long *integers)\n{\n", head);
	for (int i = 0; i < count; i++) {
		if (below(4))
			printf("\treals[%d] = ", i);
		else
			printf("\tintegers[%d] = (%s)", i, PICK(integers));
		real(1 + (int)below(2), suffixes[below(has_long_double ? 3 : 2)]);
		printf(";\n");
	}
	printf("}\n");
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;

	int count = (int)strtol(argv[2], NULL, 10);

	state = strtoull(argv[1], NULL, 10);
	printf("#include <math.h>\n");
	function("void on_host", count, true);
	if (strcmp(argv[3], "cuda") == 0)
		function("__global__ void on_device", count, false);
	return 0;
}
