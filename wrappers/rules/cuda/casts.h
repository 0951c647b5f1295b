/* In a constant expression, the aarch64 front end converts a NaN to an unsigned integer, and the
 * x86_64 one refuses. Where it was free to try, the twin then leaves the conversion in its output.
 */
#pragma once

#include <stdbool.h>

/* Whether the code that a front end wrote casts a constant that may be a NaN to a type that
 * may be unsigned. In C++ a lone infinity is not counted: there it is mostly half(-INFINITY). */
bool casts_floating_constant(const char *code, bool counts_infinity);
