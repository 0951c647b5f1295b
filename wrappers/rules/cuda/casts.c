/* In a constant expression, the aarch64 front end converts a NaN to an unsigned integer, and the
 * x86_64 one refuses. Where it was free to try, the twin then leaves the conversion in its output.
 */

#include "wrappers/rules/cuda/cuda.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
#define FLOATING_TYPES "float|double|long double|_Float*|__float128"
#define SIGNED_TYPES "signed char|short|int|long|long long"
#define CONSTANT_CALLS "fdivide|fdividef|__builtin_nan*"
#define INFINITIES "__builtin_inf*|__builtin_huge_val*"

static bool is_word(const char *text, size_t length, const char *patterns)
{
	char word[32];

	if (length >= sizeof(word))
		return false;
	*(char *)mempcpy(word, text, length) = '\0';
	return text_matches(word, patterns);
}

/* `at` is the parenthesis that opens an operand. A NaN takes two literals, one of them zero or
 * near it, or huge. */
static bool may_be_constant_nan(const char *at, bool counts_infinity)
{
	size_t depth = 0, literals = 0, infinities = 0, numbers = 0;
	bool has_call = false, has_extreme = false;

	do {
		size_t length = strspn(at, WORD);

		if (isdigit((unsigned char)*at)) {
			double value = strtod(at, NULL);

			numbers++;
			literals += memchr(at, '.', length) != NULL;
			has_extreme |= value < 1e-18 || value > 1e18;
		} else if (length && is_word(at, length, CONSTANT_CALLS)) {
			has_call = true;
		} else if (length && is_word(at, length, INFINITIES)) {
			infinities++;
		} else if (length && !is_word(at, length, FLOATING_TYPES "|long")) {
			return false;
		}
		depth = depth + (*at == '(') - (*at == ')');
		at += length ? length : 1;
	} while (depth && *at);
	return has_call || (infinities && (counts_infinity || infinities + numbers > 1)) ||
	       (literals > 1 && has_extreme);
}

bool casts_floating_constant(const char *code, bool counts_infinity)
{
	for (const char *end = code; (end = strstr(end, ")(")); end++) {
		const char *type = end;

		while (type > code && strchr(WORD " ", type[-1]))
			type--;
		if (type < end && type > code && type[-1] == '(' &&
		    !is_word(type, (size_t)(end - type), FLOATING_TYPES "|" SIGNED_TYPES "|void") &&
		    may_be_constant_nan(end + 1, counts_infinity))
			return true;
	}
	return false;
}
