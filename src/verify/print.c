#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "verify/verify.h"

static const struct {
	const char *kind, *phrase;
} phrases[] = {
	{"content", "differs"},
	{"mode", "has other permissions"},
	{"type", "is another kind of file"},
	{"link", "leads elsewhere"},
	{"missing", "is made only under emulation"},
	{"extra", "is made only with twins"},
};

static void print_json(const struct verdict *verdict)
{
	json_t *findings = json_array();

	LIST_EACH (const struct finding, finding, &verdict->findings)
		json_array_append_new(findings,
				      json_pack("{s:s, s:o, s:s, s:o, s:s}", "what", finding->what,
						"file", json_any_text(finding->file), "kind",
						finding->kind, "sections",
						json_any_texts(&finding->sections), "cause",
						finding->is_unstable ? "build" : "twin"));
	json_print(json_pack("{s:b, s:i, s:i, s:o, s:o, s:o}", "identical",
			     !verdict->findings.count, "status", verdict->status, "emulated_status",
			     verdict->emulated_status, "twins", json_any_texts(&verdict->twins),
			     "differences", findings, "culprits",
			     json_any_texts(&verdict->culprits)));
}

static void print_finding(const struct verdict *verdict, const struct finding *finding)
{
	TABLE_EACH (row, phrases)
		if (equal(row->kind, finding->kind))
			printf("%s %s", finding->file ? finding->file : finding->what, row->phrase);
	if (finding->sections.count)
		printf(" in %s", text_join(&finding->sections, ", "));
	if (equal(finding->what, "exit status"))
		printf(": %d with twins, %d without", verdict->status, verdict->emulated_status);
	if (finding->is_unstable)
		puts("\n  cause: the build differs from itself (a time stamp, a process id, a race)");
	else
		printf("\n  cause: the twin of %s\n", text_join(&verdict->culprits, " and of "));
}

void verdict_print(const struct verdict *verdict, bool as_json)
{
	if (as_json) {
		print_json(verdict);
		return;
	}
	LIST_EACH (const struct finding, finding, &verdict->findings)
		print_finding(verdict, finding);
	if (verdict->findings.count)
		return;
	printf("identical: files, standard output and exit status (%d)\n", verdict->status);
	if (verdict->twins.count)
		printf("twins checked: %s\n", text_join(&verdict->twins, ", "));
	else
		puts("no twin ran, so this shows only that the command repeats itself");
}
