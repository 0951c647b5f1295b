/* aarch64's long double, which is IEEE binary128 and which no C library for x86_64 musl has. */
#pragma once

#include <stdbool.h>

enum { QUAD_TEXT_SIZE = 64 };

/* Reads an unsigned decimal literal as the nearest binary128, and writes that as "%.*Lg" does,
 * with at most 35 digits. False if it has more digits than a binary128 needs, or lies outside the
 * range. */
bool quad_print(const char *literal, int precision, char text[QUAD_TEXT_SIZE]);
