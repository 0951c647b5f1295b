/* The tokens of preprocessed C++, in text that ends with a NUL. Directives are passed over. */
#pragma once

#include "base/base.h"

enum token_kind {
	TOKEN_WORD,
	TOKEN_NUMBER,
	TOKEN_QUOTED, /* a string or a character, with its prefix */
	TOKEN_MARK,   /* one byte of punctuation */
};

struct token {
	enum token_kind kind;
	const char *start, *end;
	const char *marker; /* the last line marker before it, or NULL */
};

/* Before the first token. */
static inline struct token token_start(const char *text)
{
	return (struct token){TOKEN_MARK, NULL, text, NULL};
}

/* False at the end, where the token is empty. */
bool token_next(struct token *token);

static inline struct token token_after(struct token token)
{
	token_next(&token);
	return token;
}

static inline size_t token_length(const struct token *token)
{
	return (size_t)(token->end - token->start);
}

static inline bool token_is(const struct token *token, const char *text)
{
	return token_length(token) == strlen(text) && !memcmp(token->start, text, strlen(text));
}

/* `words` has a space before and after each. */
bool token_in(const struct token *token, const char *words);
/* As text_matches. A token that is too long for a name matches nothing. */
bool token_matches(const struct token *token, const char *patterns);
/* Whether the path of its file has this part. */
bool token_is_from(const struct token *token, const char *part);
/* Whether it lies in a header of gcc, of its C++ library or of CUDA. Those name each type and
 * built-in that there is, for the sake of programs that use one. */
bool token_is_in_toolchain(const struct token *token);
