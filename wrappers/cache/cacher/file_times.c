/* `#pragma GCC dependency` compares the times of two files, which no entry of the cache holds. The
 * observer sees it open a file and not read it. For a file that is included too it opens nothing,
 * so the text has to tell. */

#include "wrappers/cache/cacher/cacher.h"

/* Past each backslash that joins two lines. */
static const char *joined(const char *at)
{
	while (*at == '\\' && at[1 + strspn(at + 1, " \t\r")] == '\n')
		at = strchr(at, '\n') + 1;
	return at;
}

static const char *after_word(const char *at, const char *word)
{
	for (; at && *word; word++) {
		at = joined(at);
		at = *at == *word ? at + 1 : NULL;
	}
	return at;
}

/* A macro's argument may go on in the next line. */
static const char *after_gap(const char *at)
{
	while (at) {
		const char *comment = after_word(at, "/*");

		at = joined(at);
		if (comment)
			at = after_word(strstr(comment, "*/"), "*/");
		else if (isspace((unsigned char)*at))
			at++;
		else
			break;
	}
	return at;
}

/* The text of a string may end in the word too. */
static bool begins_file_name(const char *at)
{
	at += *at == '\\';
	return (*at == '"' || *at == '<') &&
	       (isalnum((unsigned char)at[1]) || (at[1] && strchr("_./", at[1])));
}

/* A macro may stand for either "GCC" or the name. */
bool file_times_are_compared(struct bytes text)
{
	const char *end = text.data + text.size, *at;

	for (at = text.data; (at = memmem(at, (size_t)(end - at), "GCC", 3)); at++)
		if (after_word(after_gap(at + 3), "dependency"))
			return true;
	for (at = text.data; (at = memmem(at, (size_t)(end - at), "dependency", 10)); at++) {
		const char *next = after_gap(at + 10);

		if (next && next > at + 10 && begins_file_name(next))
			return true;
	}
	return false;
}
