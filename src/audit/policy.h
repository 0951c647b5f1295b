/* What a manylinux or musllinux wheel may need of the machine, from auditwheel's own files. */
#pragma once

#include "base/arch.h"
#include "base/json.h"
#include "base/platform_tag.h"

/* Where a box has auditwheel. */
#define POLICY_FOLDER "opt/auditwheel/auditwheel/policy"

struct policy {
	struct platform_tag tag;
	const struct arch *arch;
	const char *root; /* of the box whose files these are */
	json_t *versions, *libraries, *refused_symbols;
};

/* A tag that auditwheel does not list has the limits of the one before it, but for glibc's. */
int policy_load(struct policy *policy, const char *root, struct platform_tag tag,
		const struct arch *arch, struct error *err);
/* For a symbol version such as GLIBCXX_3.4.26: NULL if the policy allows it, and else what the
 * policy has of that family, as in "up to GLIBCXX_3.4.24". */
const char *policy_against_version(const struct policy *policy, const char *version);
/* Whether every such machine has this library. */
bool policy_has_library(const struct policy *policy, const char *soname);
/* Whether some such machine's build of the library lacks the symbol. */
bool policy_refuses_symbol(const struct policy *policy, const char *soname, const char *symbol);
