/* The manylinux policies: what a wheel with such a tag may need of the machine. The facts are those
 * of PEP 600 and of auditwheel 6.8. */
#pragma once

#include <stdbool.h>

#include "base/arch.h"

struct policy {
	const char *name; /* as in manylinux_2_28 */
	const struct arch *arch;
	unsigned glibc; /* N of 2.N */
};

/* From a tag such as manylinux2014 or manylinux_2_28, with or without the architecture at its end.
 * Without one, `policy->arch` stays as it is. False for any other text. */
bool policy_parse(const char *tag, struct policy *policy);
/* For a symbol version such as GLIBCXX_3.4.26: the newest of its family that the policy allows, if
 * this one is newer; else NULL. */
const char *policy_exceeded(const struct policy *policy, const char *version);
/* Whether every such machine has this library. */
bool policy_has_library(const struct policy *policy, const char *soname);
