/* What a manylinux policy asks beyond loading in the box, whose own libraries are newer. */
#include "audit/internal.h"

static bool is_shipped_with(const struct dependency *dependency)
{
	return dependency->binary && dependency->binary->home != HOME_TARGET;
}

static void check_library(const struct dependency *dependency, const struct policy *policy)
{
	const struct binary *owner = dependency->parent->binary, *library = dependency->binary;

	if (library && !policy_has_library(policy, dependency->name)) {
		bool is_toolkit = strstr(library->path, "/cuda/");

		binary_blame(owner, is_toolkit ? PROBLEM_TOOLKIT : PROBLEM_POLICY,
			     format("needs %s, which is no part of %s; %s", dependency->name,
				    policy->name,
				    is_toolkit ? "depend on NVIDIA's wheel of it, or bundle it"
					       : "bundle it, as `auditwheel repair` does"));
	}
	LIST_EACH (const struct version, version, &owner->versions) {
		const char *newest = policy_exceeded(policy, version->name);

		if (newest && !version->is_weak && equal(version->library, dependency->name))
			binary_blame(owner, PROBLEM_POLICY,
				     format("needs the version %s of %s, and %s has up to %s",
					    version->name, dependency->name, policy->name, newest));
	}
}

void check_policy(const struct closure *closure, const struct policy *policy)
{
	LIST_EACH (const struct dependency, dependency, &closure->dependencies)
		if (dependency->parent && dependency->parent->binary->report &&
		    !is_shipped_with(dependency))
			check_library(dependency, policy);
}
