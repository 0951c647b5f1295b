/* The floating formats of the shells' printf, whose adapters send their calls here.
 *
 * Arm's long double is binary128. bash only hands such a number from strtold to printf, one at a
 * time, so the number stays here and bash gets a NaN that stands for it. */
#include <fpu_control.h>
#include <langinfo.h>
#include <math.h>
#include <printf.h>

#include "wrappers/shim/shim.h"

/* glibc exports these, and no header declares them. The last is printf's own work for %e, %f and
 * %g: unlike strfromf128, it takes flags and a width. */
int __vprintf_chk(int flag, const char *format, va_list arguments);
int __vsnprintf_chk(char *buffer, size_t size, int flag, size_t room, const char *format,
		    va_list arguments);
int __printf_fp(FILE *stream, const struct printf_info *format, const void *const *arguments);

static __float128 last_read;

/* A number that rounds up to the least normal one is out of range on Arm, and not on x86. Reading
 * it once more, rounded toward zero, sets errno as Arm does. */
#define READ_AS_ON_ARM(read, text)                                                                 \
	do {                                                                                       \
		fpu_control_t usual, truncating;                                                   \
		_FPU_GETCW(usual);                                                                 \
		truncating = usual | _FPU_RC_ZERO;                                                 \
		_FPU_SETCW(truncating);                                                            \
		(void)read(text, NULL);                                                            \
		_FPU_SETCW(usual);                                                                 \
	} while (0)

double arm_strtod(const char *text, char **end)
{
	double value = strtod(text, end);

	if (__builtin_fabs(value) == __DBL_MIN__)
		READ_AS_ON_ARM(strtod, text);
	return value;
}

long double arm_strtold(const char *text, char **end)
{
	unsigned __int128 bits;

	last_read = strtof128(text, end);
	memcpy(&bits, &last_read, sizeof(bits));
	if (bits << 1 == (unsigned __int128)1 << 113)
		READ_AS_ON_ARM(strtof128, text);
	return NAN;
}

/* What did not come from strtold is a character's code, or zero. */
static __float128 number_behind(long double value)
{
	char digits[32];

	if (__builtin_isnan(value))
		return last_read;
	snprintf(digits, sizeof(digits), "%.0Lf", value);
	return strtof128(digits, NULL);
}

/* False if it is too large, for which printf has an error. */
static bool read_count(const char **format, va_list *arguments, int *count)
{
	long value = 0;

	if (**format == '*') {
		++*format;
		*count = va_arg(*arguments, int);
		return true;
	}
	for (; **format >= '0' && **format <= '9' && value <= INT_MAX; ++*format)
		value = value * 10 + (**format - '0');
	*count = (int)value;
	return value <= INT_MAX;
}

/* False unless the whole format is one conversion of a long double. */
static bool read_conversion(const char *format, va_list *arguments, struct printf_info *info,
			    __float128 *number)
{
	bool pads_zeros = false;

	*info = (struct printf_info){.prec = -1, .is_binary128 = true};
	if (*format++ != '%')
		return false;
	for (; *format && strchr("#'-+ 0", *format); format++) {
		info->alt |= *format == '#';
		info->group |= *format == '\'';
		info->left |= *format == '-';
		info->showsign |= *format == '+';
		info->space |= *format == ' ';
		pads_zeros |= *format == '0';
	}
	if (!read_count(&format, arguments, &info->width) || info->width == INT_MIN)
		return false;
	if (*format == '.') {
		format++;
		if (!read_count(&format, arguments, &info->prec))
			return false;
	}
	if (format[0] != 'L' || !format[1] || !strchr("aefgAEFG", format[1]) || format[2])
		return false;
	info->spec = (unsigned char)format[1];
	info->left |= info->width < 0;
	info->width = abs(info->width);
	info->prec = info->prec < 0 ? -1 : info->prec;
	info->pad = pads_zeros && !info->left ? '0' : ' ';
	*number = number_behind(va_arg(*arguments, long double));
	return true;
}

static void repeat(FILE *stream, int character, int count)
{
	while (count-- > 0)
		fputc(character, stream);
}

/* `digits` is as strfromf128 gives it: [-]0x1[.8]p+0. */
static int lay_out_hexadecimal(FILE *stream, const struct printf_info *info, const char *digits)
{
	const char *sign = info->space ? " " : "";

	if (info->showsign)
		sign = "+";
	if (*digits == '-') {
		sign = "-";
		digits++;
	}

	bool lacks_point = info->alt && (digits[3] == 'p' || digits[3] == 'P');
	const char *point = lacks_point ? nl_langinfo(RADIXCHAR) : "";
	int length = (int)(strlen(sign) + strlen(digits) + strlen(point));
	int padding = info->width > length ? info->width - length : 0;

	repeat(stream, ' ', !info->left && info->pad == ' ' ? padding : 0);
	fprintf(stream, "%s%.2s", sign, digits);
	repeat(stream, '0', info->pad == '0' ? padding : 0);
	fprintf(stream, "%c%s%s", digits[2], point, digits + 3);
	repeat(stream, ' ', info->left ? padding : 0);
	return length + padding;
}

static int print_hexadecimal(FILE *stream, const struct printf_info *info, __float128 number)
{
	size_t size = 64 + (size_t)(info->prec < 0 ? 0 : info->prec);
	char format[32], *digits = malloc(size);
	int length = -1;

	if (info->prec < 0)
		snprintf(format, sizeof(format), "%%%c", (int)info->spec);
	else
		snprintf(format, sizeof(format), "%%.%d%c", info->prec, (int)info->spec);
	if (digits && strfromf128(digits, size, format, number) >= 0)
		length = lay_out_hexadecimal(stream, info, digits);
	free(digits);
	return length;
}

static int print(FILE *stream, const struct printf_info *info, __float128 number)
{
	unsigned __int128 bits;

	memcpy(&bits, &number, sizeof(bits));

	bool is_finite = (bits >> 112 & 0x7fff) != 0x7fff;

	if (is_finite && (info->spec == 'a' || info->spec == 'A'))
		return print_hexadecimal(stream, info, number);
	return __printf_fp(stream, info, (const void *[]){&number});
}

static bool is_long_double(const char *format, va_list arguments, struct printf_info *info,
			   __float128 *number)
{
	va_list copy;

	va_copy(copy, arguments);

	bool is_read = read_conversion(format, &copy, info, number);

	va_end(copy);
	return is_read;
}

int arm_printf_chk(int flag, const char *format, ...)
{
	struct printf_info info;
	__float128 number;
	va_list arguments;

	va_start(arguments, format);

	int length = is_long_double(format, arguments, &info, &number)
			     ? print(stdout, &info, number)
			     : __vprintf_chk(flag, format, arguments);

	va_end(arguments);
	return length;
}

int arm_vsnprintf_chk(char *buffer, size_t size, int flag, size_t room, const char *format,
		      va_list arguments)
{
	struct printf_info info;
	__float128 number;
	char *text = NULL;
	size_t text_size;

	if (!is_long_double(format, arguments, &info, &number))
		return __vsnprintf_chk(buffer, size, flag, room, format, arguments);

	FILE *stream = open_memstream(&text, &text_size);
	int length = stream ? print(stream, &info, number) : -1;

	if (stream && fclose(stream) == 0 && length >= 0)
		length = snprintf(buffer, size, "%s", text);
	else
		length = -1;
	free(text);
	return length;
}
