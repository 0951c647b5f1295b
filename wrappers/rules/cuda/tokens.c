#include "wrappers/rules/cuda/tokens.h"

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

static bool is_in_word(char letter)
{
	return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' ||
	       is_digit(letter) || letter == '$' || (letter & 0x80);
}

static const char *after_number(const char *at)
{
	while (is_in_word(*at) || *at == '.' || (*at == '\'' && is_in_word(at[1])) ||
	       ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
		at++;
	return at;
}

static const char *after_quoted(const char *at)
{
	char quote = *at++;

	for (; *at && *at != quote && *at != '\n'; at++)
		at += at[0] == '\\' && at[1];
	return at + (*at == quote);
}

/* R"delimiter( ... )delimiter" */
static const char *after_raw(const char *quote)
{
	size_t length = strcspn(quote + 1, "(");

	for (const char *at = quote + 1 + length; (at = strchr(at, ')')); at++)
		if (!strncmp(at + 1, quote + 1, length) && at[1 + length] == '"')
			return at + length + 2;
	return strchr(quote, '\0');
}

static const char *after_space(struct token *token)
{
	bool begins_line = !token->start;

	for (const char *at = token->end;; at++) {
		if (*at == '#' && begins_line) {
			if (at[1] == ' ' ? is_digit(at[2]) : after_prefix(at, "#line ") != NULL)
				token->marker = at;
			at = strchrnul(at, '\n');
		}
		if (*at == '\n')
			begins_line = true;
		else if (*at != ' ' && (*at < '\t' || *at > '\r'))
			return at;
	}
}

bool token_next(struct token *token)
{
	const char *at = token->start = after_space(token);

	if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
		token->kind = TOKEN_NUMBER;
		token->end = after_number(at);
		return true;
	}
	while (is_in_word(*at))
		at++;
	token->end = at;
	token->kind = TOKEN_WORD;
	if (*at == '"' && at > token->start && token_in(token, " R LR uR UR u8R ")) {
		token->kind = TOKEN_QUOTED;
		token->end = after_raw(at);
	} else if ((*at == '"' || *at == '\'') &&
		   (at == token->start || token_in(token, " L u U u8 "))) {
		token->kind = TOKEN_QUOTED;
		token->end = after_quoted(at);
	} else if (at == token->start) {
		token->kind = TOKEN_MARK;
		token->end += *at != '\0';
	}
	return *token->start;
}

bool token_in(const struct token *token, const char *words)
{
	size_t length = token_length(token);

	for (const char *at = words; length && (at = strchr(at + 1, *token->start));)
		if (at[-1] == ' ' && !strncmp(at, token->start, length) && at[length] == ' ')
			return true;
	return false;
}

bool token_matches(const struct token *token, const char *patterns)
{
	char text[NAME_MAX * 16];

	if (token_length(token) >= sizeof(text))
		return false;
	*(char *)mempcpy(text, token->start, token_length(token)) = '\0';
	return text_matches(text, patterns);
}

bool token_is_from(const struct token *token, const char *part)
{
	return token->marker &&
	       memmem(token->marker, strcspn(token->marker, "\n"), part, strlen(part));
}

bool token_is_in_toolchain(const struct token *token)
{
	static const char *const parts[] = {"/cuda/std/",    "/include/c++/", "-linux-gnu/c++/",
					    "/cuda/__",	     "/thrust/",      "/cub/",
					    "/include/crt/", "/lib/gcc/",     "/include/cuda_"};

	TABLE_EACH (part, parts)
		if (token_is_from(token, *part))
			return true;
	return false;
}
