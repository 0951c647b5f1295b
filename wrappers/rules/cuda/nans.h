/* A front end folds in software, and an invalid operation makes the NaN of the machine that it was
 * built for. Nothing shows that in a run. So where it could matter, the twin first compiles a
 * changed copy of the source, in which it does show. */
#pragma once

#include "wrappers/rules/cuda/tokens.h"

/* Whether this word names a function that can read the sign or the bits of a NaN, or is ceil. */
bool nans_is_reader(const struct token *word);
/* A copy in which such a function ends the twin if it is folded for a NaN, and ceil for a number
 * beyond a long. NULL if it is plain that none is ever folded. */
const char *nans_watch_readers(const char *source);
/* A copy in which each NaN that the source names is a large number. A NaN in that copy's device
 * code is one that the front end has made, and a conversion to an integer ends the twin. */
const char *nans_replace_named(const char *source);
/* Whether the C code that cicc's front end wrote has a NaN, or a cast that may have met one. */
bool nans_may_be_in(const char *code);
