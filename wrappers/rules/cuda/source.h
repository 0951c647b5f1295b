/* What a preprocessed source may hold for the x86_64 front ends to read it as the aarch64 ones do.
 * The option --dump_configuration of both builds lists what they keep of their own machine. */
#pragma once

#include <stdbool.h>

struct source_verdict {
	const char *unsafe; /* what in it is not known to be safe, or NULL */
	bool shows_va_list; /* a use of va_list may show what type that is */
	bool reads_nans;    /* it names what can read the sign or the bits of a NaN */
	bool names_nan;	    /* outside the toolchain's headers */
};

struct source_verdict source_judge(const char *source);
