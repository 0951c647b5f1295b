/* jansson, with strings that live as base/memory.h describes. */
#pragma once

#include <jansson.h>

/* The object's member, or NULL unless it is a string. `object` may be anything, or NULL. */
const char *json_text(const json_t *object, const char *key);
const char *json_format(const json_t *value, size_t flags);
