#include <ctype.h>

#include "base/text.h"
#include "box/boxfile.h"

static char *put_utf8(char *to, uint32_t point)
{
	static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*to++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

static uint32_t unit_at(const unsigned char *at, bool big_endian)
{
	return at[big_endian] | (uint32_t)at[!big_endian] << 8;
}

/* iconv is no option: the runner is static, and glibc loads its converters as modules.
 * Half a pair or half a unit comes out as bytes that is_utf8 refuses. */
static char *from_utf16(const unsigned char *data, size_t *size, bool big_endian)
{
	char *text = allocate(*size * 2 + 4), *end = text;

	for (size_t i = 0; i + 1 < *size; i += 2) {
		uint32_t point = unit_at(data + i, big_endian);
		uint32_t next = i + 3 < *size ? unit_at(data + i + 2, big_endian) : 0;

		if ((point & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
			point = 0x10000 + ((point & 0x3ff) << 10) + (next & 0x3ff);
			i += 2;
		}
		end = put_utf8(end, point);
	}
	if (*size % 2)
		*end++ = '\xff';
	*size = (size_t)(end - text);
	return text;
}

static char *decode(const char *data, size_t *size)
{
	const unsigned char *bytes = (const unsigned char *)data;

	if (*size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
		return from_utf16(bytes, size, false);
	if (*size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
		return from_utf16(bytes, size, true);
	return text_copy(data, *size);
}

static bool is_utf8(const char *text)
{
	for (size_t length; *text && (length = utf8_length(text));)
		text += length;
	return !*text;
}

/* What word processors and web pages put in place of plain characters. */
static const struct {
	const char *fancy, *plain;
} lookalikes[] = {
	{"\ufeff", ""},	  {"\u200b", ""},   {"\u00a0", " "},
	{"\u201c", "\""}, {"\u201d", "\""}, {"\x1a", ""},
};

/* A comment begins at ';' or '#' after a space, outside quotes that open a word. */
static void cut_comment(char *text)
{
	for (char *at = text; *at; at++) {
		bool after_space = at == text || isspace((unsigned char)at[-1]);
		char *closing = NULL;

		if ((*at == '"' || *at == '\'') && (after_space || at[-1] == '='))
			closing = strchr(at + 1, *at);
		if (closing) {
			at = closing;
		} else if ((*at == ';' || *at == '#') && (after_space || at[-1] == ']')) {
			*at = '\0';
			return;
		}
	}
}

struct joiner {
	struct list pieces; /* of the logical line so far */
	struct line *line;
	size_t indent;
	bool is_setting, backslash;
};

static void finish_line(struct joiner *joiner, struct list *lines)
{
	if (joiner->line) {
		joiner->line->text = text_join(&joiner->pieces, " ");
		list_add(lines, joiner->line);
	}
	*joiner = (struct joiner){0};
}

/* A line goes on after a backslash, and on lines that are indented deeper than its own,
 * unless such a line reads "key = ...": that is a key out of line. */
static bool continues(const struct joiner *joiner, const char *text, size_t indent)
{
	size_t word = strcspn(text, " \t=");
	bool is_key = isspace((unsigned char)text[word]) &&
		      text[word + strspn(text + word, " \t")] == '=';

	return joiner->backslash ||
	       (joiner->is_setting && indent > joiner->indent && !is_key && *text != '[');
}

static void add_physical_line(struct joiner *joiner, char *text, int number, struct list *lines)
{
	size_t indent = strspn(text, " \t\f\v");

	text += indent;
	cut_comment(text);

	size_t length = strlen(text);
	bool backslash = false;

	while (length && (isspace((unsigned char)text[length - 1]) ||
			  (!backslash && (backslash = text[length - 1] == '\\'))))
		text[--length] = '\0';
	if (!length) {
		joiner->backslash = backslash;
		return;
	}
	if (!joiner->line || !continues(joiner, text, indent)) {
		finish_line(joiner, lines);
		joiner->line = NEW(struct line);
		joiner->line->number = number;
		joiner->indent = indent;
		joiner->is_setting = *text != '[';
	}
	list_add(&joiner->pieces, text);
	joiner->backslash = backslash;
}

int lines_read(const char *file, const char *data, size_t size, struct list *lines,
	       struct error *err)
{
	char *text = decode(data, &size);
	struct joiner joiner = {0};

	if (strlen(text) != size)
		return fail(err, "%s is not text: it holds a NUL byte\nsave it as UTF-8", file);
	TABLE_EACH (row, lookalikes)
		if (strstr(text, row->fancy))
			text = text_replace(text, row->fancy, row->plain);
	for (int number = 1; *text; number++) {
		char *end = text + strcspn(text, "\r\n");
		size_t ending = (size_t)(*end != '\0') + (end[0] == '\r' && end[1] == '\n');

		*end = '\0';
		add_physical_line(&joiner, text, number, lines);
		if (!is_utf8(text))
			return fail(err,
				    "%s:%d: this line is neither UTF-8 nor UTF-16\n"
				    "save the file as UTF-8",
				    file, number);
		text = end + ending;
	}
	finish_line(&joiner, lines);
	return 0;
}
