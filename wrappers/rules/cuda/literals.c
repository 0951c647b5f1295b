#include "wrappers/rules/cuda/literals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "wrappers/rules/cuda/quad.h"
#include "wrappers/rules/cuda/tokens.h"

static const char *after_quoted(const char *at)
{
	char quote = *at++;

	for (; *at && *at != quote && *at != '\n'; at++)
		at += at[0] == '\\' && at[1];
	return at + (*at == quote);
}

/* Writes the new spelling without its suffix, and returns the suffix; NULL to leave it be. */
static const char *respell(const char *number, const char *end, int digits,
			   char text[QUAD_TEXT_SIZE])
{
	const char *suffix = number + strspn(number, "0123456789");

	if (!strchr(".eE", *suffix) || suffix == end)
		return NULL;

	char *rest;
	double value = strtod(number, &rest);

	suffix = rest;

	if (suffix == end)
		snprintf(text, QUAD_TEXT_SIZE, "%.19g", value);
	else if (suffix + 1 == end && *suffix == 'F')
		snprintf(text, QUAD_TEXT_SIZE, "%.10g", (double)strtof(number, NULL));
	else if (suffix + 1 != end || *suffix != 'L' || !quad_print(number, digits, text))
		return NULL;
	return isdigit((unsigned char)*text) ? suffix : NULL;
}

void literals_respell(const char *source, int digits, FILE *to)
{
	const char *copied = source;

	for (const char *at = source; *(at += strcspn(at, "0123456789\"'#"));) {
		const char *start = at, *suffix;
		char text[QUAD_TEXT_SIZE];

		if (*at == '#') {
			at += strcspn(at, "\n");
		} else if (*at == '"' || *at == '\'') {
			at = after_quoted(at);
		} else if (at > source && (token_is_word(at[-1]) || at[-1] == '.')) {
			at = token_after_word(at);
		} else if ((suffix = respell(start, at = token_after_number(at), digits, text))) {
			fwrite(copied, 1, (size_t)(start - copied), to);
			fprintf(to, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
			copied = suffix;
		}
	}
	fputs(copied, to);
}
