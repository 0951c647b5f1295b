/* Floating literals, which the two builds of a front end read and write with other routines.
 *
 * The x86_64 build reads one straight into its type, and writes the shortest spelling. The aarch64
 * one reads it as a long double first, and writes 10, 19 or 34 digits. That moves the columns in
 * debug information, and 34 digits even change a long double's last bit. */
#pragma once

#include <stdio.h>

#include "wrappers/rules/cuda/tokens.h"

/* Those of a long double. */
enum { CUDAFE_DIGITS = 34, CICC_DIGITS = 35 };

/* Whether both builds are known to accept this number, and to give it the same value. */
bool literal_is_safe(const struct token *number);
/* Copies what the x86_64 build wrote, with the literals as the aarch64 build spells them. False if
 * one of them has no known spelling. */
bool literals_respell(const char *source, int digits, FILE *to);
