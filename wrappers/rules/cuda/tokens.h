/* The ends of C's words and numbers, in text that ends with a NUL. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool token_is_word(char letter)
{
	return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' ||
	       (letter >= '0' && letter <= '9') || letter == '$' || (letter & 0x80);
}

static inline const char *token_after_word(const char *at)
{
	while (token_is_word(*at))
		at++;
	return at;
}

static inline const char *token_after_number(const char *at)
{
	while (token_is_word(*at) || *at == '.' ||
	       ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
		at++;
	return at;
}
