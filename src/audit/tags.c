/* A wheel's name ends in its platform tags, with dots between them. Each is a promise. */
#include "audit/internal.h"

/* Why pip would refuse a wheel with this tag on the target, or NULL. */
static const char *refusal(const struct platform_tag *tag, const struct target *target)
{
	if (!equal(tag->machine, target->arch->machine))
		return format("the target is Linux on %s", target->arch->machine);
	/* A box may have both, as musllinux_1_2 does. */
	if (tag->libc == LIBC_MUSL && !target->musl)
		return "the target has no musl; audit it with --box musllinux_1_2";
	if (tag->libc == LIBC_GLIBC && !target->glibc)
		return "the target has no glibc";
	if (tag->libc == LIBC_GLIBC && strverscmp(tag->version, target->glibc) > 0)
		return format("the target has glibc %s", target->glibc);
	return NULL;
}

static const char *breach_of_policy(const struct policy *policy, const struct report *report)
{
	LIST_EACH (const struct binary, binary, report->binaries) {
		LIST_EACH (const char, library, binary->needed) {
			struct list breaches = policy_breaches(policy, binary, library);

			if (breaches.count && !report_find_library(report, library, policy->arch))
				return format("it %s", list_argv(&breaches)[0]);
		}
	}
	return NULL;
}

/* What the wheel holds that breaks the tag's promise, or NULL. Only an audit under some policy has
 * auditwheel's files at hand. */
static const char *breach(const struct platform_tag *tag, const struct report *report,
			  const struct target *target)
{
	struct policy own;
	const char *glibc = report->newest[FAMILY_GLIBC];

	LIST_EACH (const char, name, report->architectures)
		if (!tag->machine || arch_named(name) != arch_named(tag->machine))
			return format("it holds code for %s", name);
	if (glibc && tag->libc == LIBC_MUSL)
		return "it needs glibc";
	if (tag->libc && target->policy &&
	    policy_load(&own, target->policy->root, *tag, target->arch, IGNORED) == 0)
		return breach_of_policy(&own, report);
	if (glibc && tag->version && strverscmp(glibc, tag->version) > 0)
		return format("it needs glibc %s", glibc);
	return NULL;
}

void wheel_check_tags(struct report *report, const struct target *target)
{
	const char *name = path_base(report->path), *refused = NULL;
	bool installs = false;

	if (!text_matches(name, "?*-?*-?*-?*-[!.]*.whl")) {
		report_add(report, PROBLEM_UNCHECKED, NULL,
			   "is not named like a wheel, so it has no platform tag to check");
		return;
	}

	const char *platform = strrchr(name, '-') + 1;
	struct list tags = text_split(text_copy(platform, strlen(platform) - strlen(".whl")), ".");

	LIST_EACH (const char, text, tags) {
		struct platform_tag tag = platform_tag_parse(text);
		const char *reason = breach(&tag, report, target);

		if (reason)
			report_add(report, PROBLEM_TAG, NULL,
				   format("is tagged %s, but %s", text, reason));
		if (!equal(text, "any") && (reason = refusal(&tag, target)))
			refused = format("is tagged %s, but %s", text, reason);
		else
			installs = true;
	}
	if (refused && !installs)
		report_add(report, PROBLEM_TAG, NULL, refused);
}
