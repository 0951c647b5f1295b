/* jansson, with strings that live as base/memory.h describes. */
#pragma once

#include <jansson.h>

/* The object's member, or NULL unless it is a string. `object` may be anything, or NULL. */
const char *json_text(const json_t *object, const char *key);
const char *json_format(const json_t *value, size_t flags);
/* A string from text that need not be UTF-8: if it is not, '?' stands for each byte past ASCII. */
json_t *json_of_bytes(const char *text);
