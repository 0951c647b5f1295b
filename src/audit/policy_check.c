/* What a policy asks beyond loading in the box, whose own libraries are newer. */
#include "audit/internal.h"

static bool is_shipped_with(const struct dependency *dependency)
{
	return dependency->binary && dependency->binary->home != HOME_TARGET;
}

struct list policy_breaches(const struct policy *policy, const struct binary *binary,
			    const char *library)
{
	struct list breaches = {0};

	/* The loader comes with its C library, so auditwheel passes over its versions. */
	LIST_EACH (const struct version, version, binary->versions) {
		const char *offered = policy_against_version(policy, version->name);

		if (offered && equal(version->library, library) &&
		    !after_prefix(library, "ld-linux"))
			list_add(&breaches,
				 format("needs the version %s of %s, and %s has %s", version->name,
					library, policy->tag.name, offered));
	}
	LIST_EACH (const struct symbol, symbol, binary->imports)
		if (policy_refuses_symbol(policy, library, symbol->name))
			list_add(&breaches,
				 format("needs the symbol %s of %s, which %s does not promise",
					symbol->name, library, policy->tag.name));
	return breaches;
}

static void check_library(const struct dependency *dependency, const struct policy *policy)
{
	const struct binary *owner = dependency->parent->binary, *library = dependency->binary;

	if (library && !policy_has_library(policy, dependency->name)) {
		bool is_toolkit = strstr(library->path, "/cuda/");

		binary_blame(owner, is_toolkit ? PROBLEM_TOOLKIT : PROBLEM_POLICY,
			     format("needs %s, which is no part of %s; %s", dependency->name,
				    policy->tag.name,
				    is_toolkit ? "depend on NVIDIA's wheel of it, or bundle it"
					       : "bundle it, as `auditwheel repair` does"));
	}

	LIST_EACH (const char, breach, policy_breaches(policy, owner, dependency->name))
		binary_blame(owner, PROBLEM_POLICY, breach);
}

void check_policy(const struct closure *closure, const struct policy *policy)
{
	LIST_EACH (const struct dependency, dependency, closure->dependencies)
		if (dependency->parent && dependency->parent->binary->report &&
		    !is_shipped_with(dependency))
			check_library(dependency, policy);
}
