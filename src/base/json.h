/* jansson, with strings that live as base/memory.h describes. */
#pragma once

#include "base/base.h"
#include <jansson.h>

/* The object's member, or NULL unless it is a string. `object` may be anything, or NULL. */
const char *json_text(const json_t *object, const char *key);
/* The strings in an array; none for anything else. */
struct list json_texts(const json_t *array);
const char *json_format(const json_t *value, size_t flags);

/* File names need not be UTF-8, and JSON has to be: other bytes become '?'. NULL is null. */
json_t *json_any_text(const char *text);
json_t *json_any_texts(const struct list *texts);
/* Prints the value on standard output, and releases it. */
void json_print(json_t *value);
