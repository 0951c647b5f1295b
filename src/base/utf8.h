/* Bytes from files and archives, made fit to show. */
#pragma once

#include <stddef.h>

enum {
	CHARS_CONTROL = 1, /* below the space, but for tab and newline */
	CHARS_LAYOUT = 2,  /* tab and newline */
	CHARS_DELETE = 4,
	CHARS_WIDE_CONTROL = 8, /* terminals obey U+0080 to U+009F; XML forbids U+FFFE and U+FFFF */
};

/* A copy with '?' for each byte that is not UTF-8, and for each character of the `unwanted`
 * classes. `data` has a NUL after its `size` bytes. */
char *utf8_sanitise(const char *data, size_t size, int unwanted);
