/* Floating literals, which the two builds of a front end read and write with other routines.
 *
 * The x86_64 build reads one straight into its type, and writes the shortest spelling. The aarch64
 * one reads it as a long double first, and writes 10, 19 or 34 digits. That moves the columns in
 * debug information, and 34 digits even change a long double's last bit. */
#include <math.h>

#include "wrappers/rules/cuda/cuda.h"

enum type { TYPE_UNKNOWN, TYPE_INTEGER, TYPE_FLOAT, TYPE_DOUBLE, TYPE_QUAD, TYPE_USER };

struct literal {
	enum type type;
	bool is_hexadecimal;
	const char *suffix;
	char digits[512]; /* all but the suffix, without separators */
};

static enum type type_of(struct token suffix, bool is_floating)
{
	/* Those of std::chrono and std::complex take a long double, as a program's own do. */
	if (*suffix.start == '_' || token_in(&suffix, " h min s ms us ns d y i if il "))
		return is_floating ? TYPE_USER : TYPE_INTEGER;
	if (!is_floating)
		return suffix.start + strspn(suffix.start, "uUlLzZ") == suffix.end ? TYPE_INTEGER
										   : TYPE_UNKNOWN;
	if (suffix.start == suffix.end || token_in(&suffix, " f64 F64 f32x F32x "))
		return TYPE_DOUBLE;
	if (token_in(&suffix, " f F f32 F32 "))
		return TYPE_FLOAT;
	return token_in(&suffix, " l L f128 F128 f64x F64x ") ? TYPE_QUAD : TYPE_UNKNOWN;
}

static void read_literal(const struct token *number, struct literal *literal)
{
	const char *at = number->start;
	bool has_base = at[0] == '0' && at[1] && strchr("xXbB", at[1]);
	bool is_hexadecimal = has_base && tolower(at[1]) == 'x';

	at += has_base ? 2 : 0;
	at += strspn(at, is_hexadecimal ? "0123456789abcdefABCDEF.'" : "0123456789.'");
	if (at < number->end && tolower(*at) == (is_hexadecimal ? 'p' : 'e')) {
		at += 1 + (at[1] == '+' || at[1] == '-');
		at += strspn(at, "0123456789'");
	}
	literal->is_hexadecimal = is_hexadecimal;
	literal->suffix = at = at < number->end ? at : number->end;
	literal->type = TYPE_UNKNOWN;
	if (at - number->start >= (int)sizeof(literal->digits))
		return;

	char *end = literal->digits;

	for (const char *from = number->start; from < at; from++)
		if (*from != '\'')
			*end++ = *from;
	*end = '\0';
	literal->type = type_of((struct token){TOKEN_WORD, at, number->end, NULL},
				strpbrk(literal->digits, is_hexadecimal ? ".pP" : ".eE"));
}

static long double narrowed(long double value, enum type type)
{
	return type == TYPE_FLOAT ? (float)value : (double)value;
}

/* Half-way between two numbers, the aarch64 build may round twice, and the x86_64 one does not
 * always round to even, as in 16777217.0f. x86's long double has room for each point half-way
 * between two doubles. So only a literal that it rounds to such a point needs the slow, exact look.
 */
static bool rounds_alike(const char *digits, enum type type)
{
	long double value = strtold(digits, NULL), nearest = narrowed(value, type);
	long double beyond = value + (value - nearest);

	/* Only the aarch64 build refuses a literal that becomes zero. */
	if (nearest == 0 || isinf(nearest))
		return false;
	return nearest == value || narrowed(beyond, type) != beyond || !quad_may_be_tie(digits);
}

static bool fits_quad(const char *digits)
{
	long double value = strtold(digits, NULL);

	return (value > 1e-4900L && value < 1e4900L) || quad_is_in_range(digits);
}

/* libstdc++ has this only for its type. */
static bool names_half_type(const struct token *number)
{
	return token_is(number, "0.0bf16");
}

bool literal_is_safe(const struct token *number)
{
	struct literal literal;

	read_literal(number, &literal);
	if (literal.type == TYPE_UNKNOWN && names_half_type(number))
		return token_is_in_toolchain(number);
	/* Such as f32, whose type the two builds convert to otherwise. */
	if (literal.suffix + 1 < number->end && isdigit((unsigned char)literal.suffix[1]) &&
	    literal.type != TYPE_USER && literal.type != TYPE_INTEGER &&
	    !token_is_in_toolchain(number))
		return false;
	if (literal.type == TYPE_UNKNOWN || literal.type == TYPE_INTEGER)
		return literal.type == TYPE_INTEGER;
	/* One routine reads a hexadecimal literal in both builds. */
	if (literal.is_hexadecimal || !isdigit(literal.digits[strspn(literal.digits, "0.")]))
		return true;
	if (literal.type == TYPE_QUAD || literal.type == TYPE_USER)
		return fits_quad(literal.digits);
	return rounds_alike(literal.digits, literal.type);
}

static bool respell(const struct literal *literal, int digits, char text[QUAD_TEXT_SIZE])
{
	if (literal->type == TYPE_DOUBLE)
		snprintf(text, QUAD_TEXT_SIZE, "%.19g", strtod(literal->digits, NULL));
	else if (literal->type == TYPE_FLOAT)
		snprintf(text, QUAD_TEXT_SIZE, "%.10g", (double)strtof(literal->digits, NULL));
	else if (literal->type != TYPE_QUAD || !quad_print(literal->digits, digits, text))
		return false;
	return isdigit((unsigned char)*text);
}

bool literals_respell(const char *source, int digits, FILE *to)
{
	const char *copied = source;

	for (struct token token = token_start(source); token_next(&token);) {
		struct literal literal;
		char text[QUAD_TEXT_SIZE];

		/* Parts of mangled names begin with digits too. A float is written with its point.
		 */
		if (token.kind != TOKEN_NUMBER || !memchr(token.start, '.', token_length(&token)))
			continue;
		read_literal(&token, &literal);
		/* Both write a literal with a program's own suffix as the source has it. */
		if (literal.type == TYPE_INTEGER || literal.type == TYPE_USER ||
		    literal.is_hexadecimal || names_half_type(&token))
			continue;
		if (!respell(&literal, digits, text))
			return false;
		fwrite(copied, 1, (size_t)(token.start - copied), to);
		fprintf(to, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
		copied = literal.suffix;
	}
	fputs(copied, to);
	return true;
}
