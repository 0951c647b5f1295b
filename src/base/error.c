#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "base/utf8.h"

#define FULL_DISK_REMEDY                                                                           \
	"\nfree some space (`crossbox gc` trims the store), or set CROSSBOX_STORE to a folder on another disk"

static void append(struct error *err, const char *pattern, va_list arguments)
{
	size_t used = strlen(err->text);

	vsnprintf(err->text + used, sizeof(err->text) - used, pattern, arguments);
}

void error_write(struct error *err, int code, const char *pattern, ...)
{
	/* Built aside, since an argument may be the text of the failure being replaced. */
	struct error made = {.code = code};
	int first_line = (int)strcspn(pattern, "\n");
	char whole[1024];
	va_list arguments;

	snprintf(whole, sizeof(whole), "%.*s%s%s%s", first_line, pattern, code ? ": " : "",
		 code ? strerror(code) : "",
		 code == ENOSPC || code == EDQUOT ? FULL_DISK_REMEDY : pattern + first_line);
	va_start(arguments, pattern);
	append(&made, whole, arguments);
	va_end(arguments);
	*err = made;
}

void error_add_line(struct error *err, const char *pattern, ...)
{
	va_list arguments;

	strncat(err->text, "\n", sizeof(err->text) - strlen(err->text) - 1);
	va_start(arguments, pattern);
	append(err, pattern, arguments);
	va_end(arguments);
}

int error_report(const struct error *err)
{
	/* Names come from files and archives, and must not steer the terminal. */
	const char *text = utf8_sanitise(err->text, strlen(err->text), CHARS_CONTROL);
	char shown[3 * sizeof(err->text)], *end = shown;

	for (; *text; text++)
		end = *text == '\n' ? stpcpy(end, "\n  ") : mempcpy(end, text, 1);
	if (end > shown)
		fprintf(stderr, "crossbox: %.*s\n", (int)(end - shown), shown);
	return err->status ? err->status : STATUS_FAILED;
}

void notice(const char *pattern, ...)
{
	struct error line = {0};
	va_list arguments;

	va_start(arguments, pattern);
	append(&line, pattern, arguments);
	va_end(arguments);
	error_report(&line);
}
