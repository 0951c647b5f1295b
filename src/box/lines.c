#include <iconv.h>

#include "box/boxfile.h"

/* A byte order mark names the encoding. A static glibc has just these converters. */
static char *decode(const char *data, size_t *size)
{
	bool is_little_endian = *size >= 2 && memcmp(data, "\xff\xfe", 2) == 0;
	bool is_big_endian = *size >= 2 && memcmp(data, "\xfe\xff", 2) == 0;

	if (!is_little_endian && !is_big_endian)
		return text_copy(data, *size);

	iconv_t converter = iconv_open("UTF-8", is_big_endian ? "UCS-2BE" : "UCS-2LE");
	size_t left = *size, room = *size * 2;
	char *text = allocate(room + 1), *end = text;

	iconv(converter, (char **)&data, &left, &end, &room);
	iconv_close(converter);
	*size = (size_t)(end - text) + left;
	return text;
}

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
	int number;	    /* where it begins */
	size_t indent;
	bool is_setting, backslash;
};

static void finish_line(struct joiner *joiner, struct list *lines)
{
	if (joiner->pieces.count)
		list_add(lines, MAKE(struct line, text_join(&joiner->pieces, " "), joiner->number));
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
	if (!joiner->pieces.count || !continues(joiner, text, indent)) {
		finish_line(joiner, lines);
		joiner->number = number;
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
		return fail(err, "%s is not UTF-8: it may be UTF-16, or no text\nsave it as UTF-8",
			    file);
	text = text_replace(text, "\ufeff", "");
	for (int number = 1; *text; number++) {
		char *end = text + strcspn(text, "\r\n");
		size_t ending = (size_t)(*end != '\0') + (end[0] == '\r' && end[1] == '\n');

		*end = '\0';
		add_physical_line(&joiner, text, number, lines);
		if (!equal(utf8_sanitise(text, strlen(text), 0), text))
			return fail(err, "%s:%d: this line is not UTF-8\nsave the file as UTF-8",
				    file, number);
		text = end + ending;
	}
	finish_line(&joiner, lines);
	return 0;
}
