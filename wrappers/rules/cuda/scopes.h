/* Enough of C++'s grammar to tell that an operand is never a constant. Where it cannot tell, the
 * operand may be one. */
#pragma once

#include "wrappers/rules/cuda/tokens.h"

struct node {
	struct token token;
	const struct node *opening; /* of the brackets that it is in or closes; else the start */
};

/* The first of the tokens outside the toolchain's headers. Empty ones lie before and after them. */
const struct node *scopes_read(const char *source);
/* Finds the last argument of the call that begins with this name. False for what is no call. */
bool scopes_find_operand(const struct node *name, const struct node **first,
			 const struct node **end);
/* Whether it reads a variable whatever way it takes, in no function that can run at compile time.
 */
bool scopes_is_never_constant(const struct node *first, const struct node *end);
