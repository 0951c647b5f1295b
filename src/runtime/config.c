/* A config.json has limits and masks of 64 bits without a sign, which jansson refuses. Meanwhile
 * each is a string that begins with a NUL, as no other can. */
#include "runtime/internal.h"

#define MARK "\"\\u0000"

enum { MOST_BYTES = 1 << 26, SAFE_DIGITS = 18 };

static const char *after_string(const char *text)
{
	for (text++; *text && *text != '"'; text++)
		text += *text == '\\' && text[1];
	return text + (*text != '\0');
}

static const char *hide_numbers(const char *text)
{
	char *hidden = allocate(2 * strlen(text) + 1), *end = hidden;

	while (*text) {
		size_t digits = strspn(text, "-0123456789");
		size_t size = *text == '"' ? (size_t)(after_string(text) - text)
			      : digits	   ? digits
					   : 1;

		end += sprintf(end, digits > SAFE_DIGITS ? MARK "%.*s\"" : "%.*s", (int)size, text);
		text += size;
	}
	return hidden;
}

static const char *show_numbers(const char *text)
{
	char *shown = allocate(strlen(text) + 1), *end = shown;

	while (*text) {
		const char *next = *text == '"' ? after_string(text) : text + 1;
		const char *number = after_prefix(text, MARK);
		size_t digits = number ? strspn(number, "-0123456789") : 0;

		end = digits > SAFE_DIGITS && number + digits + 1 == next
			      ? mempcpy(end, number, digits)
			      : mempcpy(end, text, (size_t)(next - text));
		text = next;
	}
	return shown;
}

json_t *config_read(const char *file, struct error *err)
{
	const char *text = file_read_text(file, MOST_BYTES);
	json_error_t fault;

	if (!text) {
		error_set(err, errno, "cannot read %s\nname the container's bundle with --bundle",
			  file);
		return NULL;
	}
	if (strstr(text, MARK)) {
		error_set(err, 0, "%s has a text that begins with a NUL\nremove it", file);
		return NULL;
	}

	json_t *config = json_loads(hide_numbers(text), JSON_ALLOW_NUL, &fault);

	if (!config)
		error_set(err, 0, "%s:%d: %s\ncorrect it, or have the engine write it anew", file,
			  fault.line, fault.text);
	return config;
}

int config_write(const char *file, const json_t *config, struct error *err)
{
	const char *text = show_numbers(json_format(config, JSON_COMPACT));

	/* In place: it is its engine's, with that owner and mode. */
	if (file_write(AT_FDCWD, path_absolute(file), text, 0600) < 0)
		return fail_errno(err, "cannot write %s\nthe runtime has to be able to change it",
				  file);
	return 0;
}
