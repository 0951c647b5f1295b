/* Preloaded into the twins of cudafe++ and cicc, beside the shim. It notices the two things that
 * their front end folds through code which the aarch64 build does otherwise. It is a library of its
 * own, so that other twins keep their C library's memcpy. */
#include <link.h>

#include "wrappers/shim/shim.h"

/* The front end opens its first output only when it has read all of the source. */
static bool is_reading = true;
static FILE *device_file;

static _Noreturn void give_up(const char *reason)
{
	struct shim_report *report = shim_message()->report;

	stpncpy(report->reason, reason, sizeof(report->reason) - 1);
	shim_hand_to_qemu();
}

FILE *fopen(const char *path, const char *mode)
{
	const struct front_end_message *message = shim_message()->front_end;
	FILE *file = NEXT(fopen)(path, mode);

	if (*mode != 'w' || strchr(mode, 'b'))
		return file;
	is_reading = false;
	if (message->is_trial && !message->device_file)
		_exit(0);
	if (message->is_trial && strcmp(path, message->device_file) == 0)
		device_file = file;
	return file;
}

int fclose(FILE *file)
{
	int result = NEXT(fclose)(file);

	if (file == device_file)
		_exit(result != 0);
	return result;
}

/* The result of __builtin_memcmp is the C library's, of which C fixes only the sign. */
int memcmp(const void *one, const void *other, size_t size)
{
	int order = NEXT(memcmp)(one, other, size);

	if (!is_reading)
		return order;

	unsigned long folding_caller = shim_message()->front_end->memcmp_caller;
	unsigned long caller = (unsigned long)__builtin_return_address(0) - _r_debug.r_map->l_addr;

	if (order && caller == folding_caller)
		give_up("it folds a memcmp");
	if (!folding_caller && order && size == sizeof(MEMCMP_MARK) &&
	    strncmp(one, MEMCMP_MARK, size) == 0)
		shim_message()->report->memcmp_caller = caller;
	return order;
}

/* A float beyond 63 bits becomes an integer by way of its decimal digits, and the two builds write
 * other ones. Nothing else has the x86_64 build spell such a number before its output. */
static void judge_text(const char *text, size_t size)
{
	enum { LEAST_EXPONENT = 18 };
	size_t at = *text == '-', exponent = 0;

	if (size < at + sizeof("1.0E18") - 1 || text[at + 1] != '.' || text[at] < '1' ||
	    text[at] > '9')
		return;
	for (at += 2; at < size && text[at] >= '0' && text[at] <= '9';)
		at++;
	if (at == size || text[at++] != 'E')
		return;
	for (; at < size && text[at] >= '0' && text[at] <= '9'; at++)
		exponent = exponent * 10 + (size_t)(text[at] - '0');
	if (exponent >= LEAST_EXPONENT && (at == size || !text[at]))
		give_up("it converts a float beyond 63 bits to an integer");
}

/* Up to CUDA 13.0. */
int sprintf(char *text, const char *format, ...)
{
	va_list rest;

	va_start(rest, format);
	int length = vsprintf(text, format, rest);
	va_end(rest);

	if (is_reading && length > 0)
		judge_text(text, (size_t)length);
	return length;
}

/* From 13.1 on. */
void *memcpy(void *to, const void *from, size_t size)
{
	if (is_reading && size)
		judge_text(from, size);
	return NEXT(memmove)(to, from, size);
}
