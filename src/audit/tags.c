/* A wheel's name ends in its platform tags, with dots between them. Each is a promise. */
#include "audit/internal.h"

enum libc { LIBC_NONE, LIBC_GLIBC, LIBC_MUSL };

struct tag {
	const char *text, *machine;
	enum libc libc;	   /* LIBC_NONE if it names none */
	const char *glibc; /* the oldest that it promises to work with */
};

static const struct {
	const char *prefix, *glibc;
	enum libc libc;
	bool is_numbered; /* MAJOR_MINOR_ follows */
} families[] = {
	{"manylinux1_", "2.5", .libc = LIBC_GLIBC},
	{"manylinux2010_", "2.12", .libc = LIBC_GLIBC},
	{"manylinux2014_", "2.17", .libc = LIBC_GLIBC},
	{"manylinux_", .libc = LIBC_GLIBC, .is_numbered = true},
	{"musllinux_", .libc = LIBC_MUSL, .is_numbered = true},
	{"linux_", .libc = LIBC_NONE},
};

static struct tag parse_tag(const char *text)
{
	TABLE_EACH (family, families) {
		const char *rest = after_prefix(text, family->prefix);

		if (!rest)
			continue;

		struct tag tag = {text, rest, family->libc, family->glibc};
		size_t length = family->is_numbered ? strspn(rest, "0123456789_") : 0;

		tag.machine += length;
		if (length && tag.libc == LIBC_GLIBC)
			tag.glibc = text_replace(text_copy(rest, length - 1), "_", ".");
		return tag;
	}
	return (struct tag){.text = text};
}

/* Why pip would refuse a wheel with this tag on the target, or NULL. */
static const char *refusal(const struct tag *tag, const struct target *target)
{
	if (equal(tag->text, "any"))
		return NULL;
	if (!equal(tag->machine, target->arch->machine))
		return format("the target is Linux on %s", target->arch->machine);
	/* A box may have both, as musl-aarch64 does. */
	if (tag->libc == LIBC_MUSL && !target->musl)
		return "the target has no musl";
	if (tag->libc == LIBC_GLIBC && !target->glibc)
		return "the target has no glibc";
	if (tag->glibc && target->glibc && strverscmp(tag->glibc, target->glibc) > 0)
		return format("the target has glibc %s", target->glibc);
	return NULL;
}

/* What the wheel holds that breaks the tag's promise, or NULL. */
static const char *breach(const struct tag *tag, const struct report *report)
{
	const char *glibc = report->newest[FAMILY_GLIBC];

	LIST_EACH (const char, name, &report->architectures)
		if (!tag->machine || arch_named(name) != arch_named(tag->machine))
			return format("it holds code for %s", name);
	if (glibc && tag->libc == LIBC_MUSL)
		return "it needs glibc";
	if (glibc && tag->glibc && strverscmp(glibc, tag->glibc) > 0)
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

	LIST_EACH (const char, text, &tags) {
		struct tag tag = parse_tag(text);
		const char *reason = breach(&tag, report);

		if (reason)
			report_add(report, PROBLEM_TAG, NULL,
				   format("is tagged %s, but %s", text, reason));
		if ((reason = refusal(&tag, target)))
			refused = format("is tagged %s, but %s", text, reason);
		else
			installs = true;
	}
	if (refused && !installs)
		report_add(report, PROBLEM_TAG, NULL, refused);
}
