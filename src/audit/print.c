#include "audit/audit.h"

/* Names come from the files, so they may hold terminal codes, or bytes that are not UTF-8. */
static const char *printable(const char *text)
{
	return utf8_sanitise(text, strlen(text), CHARS_CONTROL | CHARS_LAYOUT | CHARS_DELETE);
}

static const char *severity(const struct finding *finding)
{
	return problem_is_error(finding->problem) ? "error" : "warning";
}

static void print_set(const char *label, const struct list *set)
{
	if (set->count)
		printf("  %-11s%s\n", label, printable(text_join(set, " ")));
}

void audit_print(const struct report *report)
{
	struct list versions = {0};

	printf("%s: %s (%s%s%s)\n", printable(report->path),
	       report_loads(report) ? "ok" : "will not load", report->kind,
	       report->architectures.count ? " for " : "", text_join(&report->architectures, ", "));
	for (enum family i = 0; i < FAMILY_COUNT; i++)
		if (report->newest[i])
			list_add(&versions, format("%s_%s", family_names[i], report->newest[i]));
	print_set("libraries:", &report->libraries);
	print_set("versions:", &versions);
	print_set("GPU code:", &report->gpu);
	LIST_EACH (const struct finding, finding, report->findings)
		printf("  %-11s%s %s\n", format("%s:", severity(finding)),
		       finding->member ? printable(finding->member) : "it",
		       printable(finding->text));
}

static json_t *set_json(const struct list *set)
{
	json_t *array = json_array();

	LIST_EACH (const char, text, *set)
		json_array_append_new(array, json_string(printable(text)));
	return array;
}

static json_t *report_json(const struct report *report)
{
	json_t *versions = json_object(), *findings = json_array();

	for (enum family i = 0; i < FAMILY_COUNT; i++)
		if (report->newest[i])
			json_object_set_new(versions, family_names[i],
					    json_string(printable(report->newest[i])));
	LIST_EACH (const struct finding, finding, report->findings)
		json_array_append_new(findings,
				      json_pack("{ss ss ss? ss}", "severity", severity(finding),
						"check", problem_names[finding->problem], "member",
						finding->member ? printable(finding->member) : NULL,
						"message", printable(finding->text)));
	return json_pack("{ss ss sb so so so so so}", "path", printable(report->path), "kind",
			 report->kind, "ok", report_loads(report), "architectures",
			 set_json(&report->architectures), "libraries",
			 set_json(&report->libraries), "versions", versions, "gpu",
			 set_json(&report->gpu), "findings", findings);
}

void audit_print_json(const struct list *reports, const char *box, const struct target *target)
{
	json_t *files = json_array();
	bool all_load = true;

	LIST_EACH (const struct report, report, *reports) {
		json_array_append_new(files, report_json(report));
		all_load &= report_loads(report);
	}
	json_print(json_pack("{ss ss ss? sb so}", "box", printable(box), "architecture",
			     target->arch->name, "policy",
			     target->policy ? target->policy->tag.name : NULL, "ok", all_load,
			     "files", files));
}
