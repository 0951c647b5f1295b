/* What the verbs with --json share. */
#pragma once

#include <jansson.h>

#include "base/memory.h"

/* File names need not be UTF-8, and JSON has to be: other bytes become '?'. NULL is null. */
json_t *json_any_text(const char *text);
json_t *json_any_texts(const struct list *texts);
/* Prints the value on standard output, and releases it. */
void json_print(json_t *value);
