/* cudafe++ writes the host's half of a CUDA file anew, and spells each floating literal itself.
 * The x86_64 build takes the shortest spelling; the aarch64 one takes 10, 19 or 34 digits. That
 * moves the columns in debug information, and 34 digits even change a long double's last bit. */
#pragma once

#include <stdio.h>

/* Those of a long double. */
enum { CUDAFE_DIGITS = 34, CICC_DIGITS = 35 };

/* Copies C++ source that ends with a NUL, with the literals as the aarch64 build spells them. */
void literals_respell(const char *source, int digits, FILE *to);
