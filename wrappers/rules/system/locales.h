/* Telling by its name whether a locale may have a legacy character set: not ASCII and not UTF-8. */
#pragma once

#include <stdbool.h>

/* The one that the environment chooses for a category, such as "LC_NUMERIC". */
bool locale_is_legacy(const char *category);
/* Any that is installed for the target, or lies in LOCPATH. */
bool locales_include_legacy(const char *sysroot);
