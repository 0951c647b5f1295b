#include "base/utf8.h"

#include <stdint.h>

#include "base/memory.h"

/* The bytes of the UTF-8 character that `text` begins with, or 0 if they are not one. */
static size_t utf8_length(const char *text)
{
	static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	int more = (*bytes >= 0xc0) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
	uint32_t point = *bytes & 0x7fU >> more;

	if (*bytes >= 0x80 && !more)
		return 0;
	for (int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	if (point < lowest[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return (size_t)more + 1;
}

static int class_of(const char *at)
{
	if (*at == '\t' || *at == '\n')
		return CHARS_LAYOUT;
	if ((unsigned char)*at < ' ')
		return CHARS_CONTROL;
	if (*at == '\xc2' && (unsigned char)at[1] < 0xa0)
		return CHARS_WIDE_CONTROL;
	if (strncmp(at, "\xef\xbf", 2) == 0 && (unsigned char)at[2] >= 0xbe)
		return CHARS_WIDE_CONTROL;
	return *at == 0x7f ? CHARS_DELETE : 0;
}

char *utf8_sanitise(const char *data, size_t size, int unwanted)
{
	char *text = allocate(size + 1), *end = text;

	for (const char *at = data; at < data + size;) {
		size_t length = utf8_length(at);

		if (length && !(class_of(at) & unwanted))
			end = mempcpy(end, at, length);
		else
			*end++ = '?';
		at += length ? length : 1;
	}
	return text;
}
