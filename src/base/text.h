/* Strings. Results are allocated as base/memory.h describes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/utf8.h"

#define WORD_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static inline bool equal(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

/* What follows `prefix` in `text`, or NULL if it does not begin so. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *format(const char *pattern, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *text_copy(const char *text, size_t length) __attribute__((returns_nonnull));
/* What comes before the first of `separators`, or else all of it. */
char *text_before(const char *text, const char *separators) __attribute__((returns_nonnull));
char *text_replace(const char *text, const char *old, const char *new);
char *lower_case(const char *text);
char *text_join(const struct list *strings, const char *separator);
/* The non-empty pieces between any of `separators`. NULL has none. */
struct list text_split(const char *text, const char *separators);
/* The strings of a block in which each ends with a NUL, where they lie. NULL has none. */
struct list text_split_block(const char *block, size_t size);
bool text_in(const struct list *strings, const char *text);
/* Unless it is there already. */
void text_add_once(struct list *strings, const char *text);
void text_sort(struct list *strings);
/* Sorted, and each once. */
struct list text_set(const struct list *strings);
/* Whether `text` matches one of the shell patterns in `patterns`, which '|' separates. */
bool text_matches(const char *text, const char *patterns);
/* One word for a POSIX shell. */
const char *text_quote(const char *text);

/* The name that `typed` is most likely a slip for, or NULL. */
const char *text_closest(const char *typed, const struct list *names);
/* "did you mean 'x'?" for that name, else a line that lists them all. */
const char *text_suggest(const char *typed, const struct list *names);

/* A decimal number up to `most`, and nothing else. */
bool parse_number(const char *text, uint64_t most, uint64_t *value);
/* A number of bytes, with an optional K, M, G or T (powers of 1024). */
bool parse_size(const char *text, uint64_t *bytes);
/* "12.3 MiB" */
const char *format_size(uint64_t bytes);
