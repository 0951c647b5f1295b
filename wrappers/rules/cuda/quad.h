/* aarch64's long double, which is IEEE binary128 and which no C library for x86_64 musl has.
 * Each function reads an unsigned decimal literal as the nearest binary128. It cannot if the
 * literal lies far outside the range. */
#pragma once

#include <stdbool.h>

enum { QUAD_TEXT_SIZE = 64 };

/* Writes it as "%.*Lg" does, with at most 35 digits. False if it cannot be read, or has more digits
 * than a binary128 needs. */
bool quad_print(const char *literal, int precision, char text[QUAD_TEXT_SIZE]);
/* Whether it can be read, and is neither zero nor infinite. */
bool quad_is_in_range(const char *literal);
/* False only if it has more bits than a point half-way between two doubles or two floats. */
bool quad_may_be_tie(const char *literal);
