/* CPython's layout, for the pull too. */
#pragma once

#define PYTHON_NAMES "python3.[0-9]|python3.[0-9][0-9]|python3.[0-9][0-9]t"

/* The standard library of the interpreter at this path. */
const char *python_library(const char *interpreter);
