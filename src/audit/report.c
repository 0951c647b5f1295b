#include "audit/report.h"

const char *const problem_names[] = {
	[PROBLEM_DAMAGED] = "damaged",
	[PROBLEM_ARCHITECTURE] = "architecture",
	[PROBLEM_LIBC] = "libc",
	[PROBLEM_LIBRARY] = "library",
	[PROBLEM_VERSION] = "version",
	[PROBLEM_SYMBOL] = "symbol",
	[PROBLEM_STUB] = "stub",
	[PROBLEM_PAGE_SIZE] = "page-size",
	[PROBLEM_TAG] = "tag",
	[PROBLEM_POLICY] = "policy",
	[PROBLEM_TOOLKIT] = "toolkit",
	[PROBLEM_RUN_PATH] = "run-path",
	[PROBLEM_UNCHECKED] = "unchecked",
};

const char *const family_names[FAMILY_COUNT] = {"GLIBC", "GLIBCXX", "CXXABI"};

void report_add(struct report *report, enum problem problem, const char *member, const char *text)
{
	LIST_EACH (const struct finding, old, report->findings)
		if (equal(old->text, text) && (old->member == member || equal(old->member, member)))
			return;
	list_add(&report->findings, MAKE(struct finding, problem, member, text));
}

bool report_loads(const struct report *report)
{
	LIST_EACH (const struct finding, finding, report->findings)
		if (problem_is_error(finding->problem))
			return false;
	return true;
}

bool problem_is_error(enum problem problem)
{
	return problem < PROBLEM_RUN_PATH;
}

void family_raise(const char *newest[FAMILY_COUNT], const char *version)
{
	for (size_t i = 0; i < FAMILY_COUNT; i++) {
		const char *rest = after_prefix(version, family_names[i]);

		if (rest && rest[0] == '_' && isdigit((unsigned char)rest[1]) &&
		    (!newest[i] || strverscmp(rest + 1, newest[i]) > 0))
			newest[i] = rest + 1;
	}
}

void set_add(struct list *set, const char *text)
{
	if (text_in(set, text))
		return;
	list_add(set, text);
	for (size_t i = set->count - 1; i && strverscmp(set->items[i - 1], text) > 0; i--) {
		set->items[i] = set->items[i - 1];
		set->items[i - 1] = (void *)text;
	}
}
