/* aarch64's long double, which is IEEE binary128 and which no C library for x86_64 musl has. */

#include "wrappers/rules/cuda/cuda.h"

typedef unsigned __int128 wide;

enum { PRECISION = 113, LEAST_TWOS = -16494, MOST_TWOS = 16271 };
enum { MOST_DIGITS = 37, MOST_TENS = 5100 };
enum { LIMBS = 640 };

struct number {
	uint32_t limbs[LIMBS];
	int count;
};

struct rounded {
	wide nearest, floor;
};

/* mantissa * 2^twos, and the power of ten of the literal's first digit. */
struct quad {
	struct rounded mantissa;
	int twos, tens;
	bool is_cut; /* it had too many digits, so the mantissa may be one too low */
};

static void multiply(struct number *number, uint32_t factor)
{
	uint64_t carry = 0;

	for (int i = 0; i < number->count; i++) {
		carry += (uint64_t)number->limbs[i] * factor;
		number->limbs[i] = (uint32_t)carry;
		carry >>= 32;
	}
	if (carry && number->count < LIMBS)
		number->limbs[number->count++] = (uint32_t)carry;
}

static void raise_by(struct number *number, uint32_t base, int exponent)
{
	while (exponent > 0) {
		uint32_t factor = 1;

		for (; exponent > 0 && factor <= UINT32_MAX / base; exponent--)
			factor *= base;
		multiply(number, factor);
	}
}

/* Limbs above `count` are zero. */
static bool take_away(struct number *from, const struct number *amount)
{
	int top = from->count > amount->count ? from->count : amount->count, i = top - 1;
	int64_t borrow = 0;

	while (i > 0 && from->limbs[i] == amount->limbs[i])
		i--;
	if (from->limbs[i] < amount->limbs[i])
		return false;
	for (i = 0; i < top; i++) {
		borrow += (int64_t)from->limbs[i] - amount->limbs[i];
		from->limbs[i] = (uint32_t)borrow;
		borrow = borrow < 0 ? -1 : 0;
	}
	return true;
}

/* value * 2^twos * 10^tens, which is below 2^126, rounded to the nearest and then to even. */
static struct rounded scale(wide value, int twos, int tens)
{
	struct number above = {.count = 4}, below = {{1}, 1};
	wide quotient = 0;
	bool is_exact = true;

	memcpy(above.limbs, &value, sizeof(value));
	raise_by(tens > 0 ? &above : &below, 5, abs(tens));
	twos += tens - 126;
	raise_by(twos > 0 ? &above : &below, 2, abs(twos));
	for (int bit = 0; bit <= 126; bit++) {
		multiply(&above, 2);
		quotient = quotient << 1 | take_away(&above, &below);
	}
	for (int i = 0; i < above.count; i++)
		is_exact &= !above.limbs[i];

	wide floor = quotient >> 1;

	return (struct rounded){floor + ((quotient & 1) && (!is_exact || (floor & 1))), floor};
}

static bool parse(const char *literal, wide *digits, int *tens, int *count, bool *is_cut)
{
	bool is_fraction = false;

	for (; isdigit((unsigned char)*literal) || *literal == '.'; literal++) {
		if (*literal == '.') {
			is_fraction = true;
			continue;
		}
		if (*count == MOST_DIGITS) {
			*is_cut = true;
			*tens += !is_fraction;
			continue;
		}
		*digits = *digits * 10 + (unsigned)(*literal - '0');
		*tens -= is_fraction;
		*count += *digits != 0;
	}

	long exponent = tolower((unsigned char)*literal) == 'e' ? strtol(literal + 1, NULL, 10) : 0;

	if (exponent < -MOST_TENS || exponent > MOST_TENS || *tens < -MOST_TENS)
		return false;
	*tens += (int)exponent;
	return *tens + *count > -4970 && *tens + *count < 4934;
}

static void print(wide value, int tens, int precision, char *text)
{
	char digits[MOST_DIGITS + 1] = "", *first = digits + MOST_DIGITS;

	for (; value % 10 == 0; value /= 10)
		tens++;
	for (; value; value /= 10)
		*--first = (char)('0' + (int)(value % 10));

	int count = (int)strlen(first), point = count + tens;
	static const char zeros[] = "0000000000000000000000000000000000";

	if (point < -3 || point > precision)
		sprintf(text, "%c%s%se%+03d", *first, count > 1 ? "." : "", first + 1, point - 1);
	else if (point <= 0)
		sprintf(text, "0.%.*s%s", -point, zeros, first);
	else if (tens >= 0)
		sprintf(text, "%s%.*s", first, tens, zeros);
	else
		sprintf(text, "%.*s.%s", point, first, first + point);
}

static bool read_quad(const char *literal, struct quad *quad)
{
	wide digits = 0;
	int tens = 0, count = 0;

	if (!parse(literal, &digits, &tens, &count, &quad->is_cut))
		return false;
	quad->tens = tens + count - 1;

	/* Each search begins just below its exponent, and stops when the value fits. */
	int twos = (int)(quad->tens * 3.321928094887362) - PRECISION - 1;

	for (quad->twos = twos < LEAST_TWOS ? LEAST_TWOS : twos;; quad->twos++) {
		quad->mantissa = scale(digits, -quad->twos, tens);
		if (quad->mantissa.floor >> PRECISION == 0)
			return true;
	}
}

bool quad_is_in_range(const char *literal)
{
	struct quad quad = {0};

	return read_quad(literal, &quad) && quad.mantissa.nearest &&
	       quad.twos + (int)(quad.mantissa.nearest >> PRECISION) <= MOST_TWOS;
}

bool quad_may_be_tie(const char *literal)
{
	enum { SHORTEST_TAIL = PRECISION - 54 };
	struct quad quad = {0};

	return !read_quad(literal, &quad) ||
	       (quad.mantissa.nearest + quad.is_cut) % ((wide)1 << SHORTEST_TAIL) <= quad.is_cut;
}

bool quad_print(const char *literal, int precision, char text[QUAD_TEXT_SIZE])
{
	struct quad quad = {0};
	wide limit = 1;

	if (!read_quad(literal, &quad) || quad.is_cut)
		return false;
	if (!quad.mantissa.nearest) {
		stpcpy(text, "0");
		return true;
	}
	for (int i = 0; i < precision; i++)
		limit *= 10;
	for (int tens = quad.tens - precision;; tens++) {
		struct rounded decimal = scale(quad.mantissa.nearest, quad.twos, -tens);

		if (decimal.floor < limit) {
			print(decimal.nearest, tens, precision, text);
			return true;
		}
	}
}
