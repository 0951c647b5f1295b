#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

char *format(const char *pattern, ...)
{
	int code = errno; /* callers format names for fail_errno */
	char short_text[256];
	va_list arguments;

	va_start(arguments, pattern);
	size_t size = (size_t)vsnprintf(short_text, sizeof(short_text), pattern, arguments) + 1;
	va_end(arguments);

	char *text = allocate(size);

	if (size <= sizeof(short_text)) {
		memcpy(text, short_text, size);
	} else {
		va_start(arguments, pattern);
		vsnprintf(text, size, pattern, arguments);
		va_end(arguments);
	}
	errno = code;
	return text;
}

char *text_copy(const char *text, size_t length)
{
	return memcpy(allocate(length + 1), text, length);
}

char *text_before(const char *text, const char *separators)
{
	return text_copy(text, strcspn(text, separators));
}

char *text_replace(const char *text, const char *old, const char *new)
{
	struct list pieces = {0};

	for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
		list_add(&pieces, text_copy(text, (size_t)(found - text)));
	list_add(&pieces, text);
	return text_join(&pieces, new);
}

char *lower_case(const char *text)
{
	char *lower = format("%s", text);

	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

char *text_join(const struct list *strings, const char *separator)
{
	size_t size = 1;

	LIST_EACH (const char, string, *strings)
		size += strlen(string) + strlen(separator);

	char *text = allocate(size), *end = text;

	for (size_t i = 0; i < strings->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), strings->items[i]);
	return text;
}

struct list text_split(const char *text, const char *separators)
{
	struct list pieces = {0};

	while (text && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		list_add(&pieces, text_copy(text, length));
		text += length;
	}
	return pieces;
}

struct list text_split_block(const char *block, size_t size)
{
	struct list strings = {0};

	for (size_t at = 0; block && at < size; at += strlen(block + at) + 1)
		list_add(&strings, block + at);
	return strings;
}

bool text_in(const struct list *strings, const char *text)
{
	LIST_EACH (const char, string, *strings)
		if (equal(string, text))
			return true;
	return false;
}

void text_add_once(struct list *strings, const char *text)
{
	if (!text_in(strings, text))
		list_add(strings, text);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_sort(struct list *strings)
{
	list_sort(strings, compare_strings);
}

struct list text_set(const struct list *strings)
{
	struct list sorted = {0}, set = {0};

	list_append(&sorted, *strings);
	text_sort(&sorted);
	LIST_EACH (const char, text, sorted)
		if (!set.count || !equal(set.items[set.count - 1], text))
			list_add(&set, text);
	return set;
}

bool text_matches(const char *text, const char *patterns)
{
	while (*patterns) {
		char pattern[256];
		size_t length = strcspn(patterns, "|");
		const char *first = patterns + (*patterns == '*'); /* it rules most texts out */
		const char *found = first == patterns ? text : strchrnul(text, *first);

		if (length < sizeof(pattern) && (strchr("*?[\\|", *first) || *found == *first)) {
			*(char *)mempcpy(pattern, patterns, length) = '\0';
			if (fnmatch(pattern, text, 0) == 0)
				return true;
		}
		patterns += length + (patterns[length] == '|');
	}
	return false;
}

const char *text_quote(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("/._-+=:,@%", *at))
			return format("'%s'", text_replace(text, "'", "'\\''"));
	return *text ? text : "''";
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b), *row = allocate((length + 1) * sizeof(size_t));

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t changed = diagonal + (tolower((unsigned char)*a) != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

const char *text_closest(const char *typed, const struct list *names)
{
	const char *best = NULL;
	size_t best_distance = strlen(typed) > 3 ? 3 : 2;

	LIST_EACH (const char, name, *names) {
		size_t distance = edit_distance(typed, name);

		if (distance < best_distance) {
			best = name;
			best_distance = distance;
		}
	}
	return best;
}

const char *text_suggest(const char *typed, const struct list *names)
{
	const char *best = text_closest(typed, names);

	return best ? format("did you mean '%s'?", best)
		    : format("choose from: %s", text_join(names, ", "));
}

bool parse_number(const char *text, uint64_t most, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno && *value <= most;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMGT";
	size_t digits = strspn(text, "0123456789");
	const char *tail = text + digits;
	unsigned shift = 0;

	if (*tail) {
		const char *unit = strchr(units, toupper((unsigned char)*tail++));

		if (!unit || (*tail && strcasecmp(tail, "B") != 0 && strcasecmp(tail, "iB") != 0))
			return false;
		shift = 10 * (unsigned)(unit - units + 1);
	}
	if (!parse_number(text_copy(text, digits), UINT64_MAX >> shift, bytes))
		return false;
	*bytes <<= shift;
	return true;
}

const char *format_size(uint64_t bytes)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
	double value = (double)bytes / 1024;
	size_t unit = 0;

	if (bytes < 1024)
		return format("%u B", (unsigned)bytes);
	for (; value >= 1024 && unit + 1 < COUNT_OF(units); unit++)
		value /= 1024;
	return format("%.1f %s", value, units[unit]);
}
