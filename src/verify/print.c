#include "base/json.h"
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

void verdict_print_json(const struct verdict *verdict)
{
	json_t *differences = json_array();

	LIST_EACH (const struct difference, found, verdict->differences) {
		const char *file = path_below(found->path, RESULT_FILES);

		json_array_append_new(differences,
				      json_pack("{s:s, s:o, s:s, s:o, s:s}", "what",
						file ? "file" : found->path, "file",
						json_any_text(file), "kind", found->kind,
						"sections", json_any_texts(&found->sections),
						"cause", found->is_unstable ? "build" : "twin"));
	}
	json_print(json_pack("{s:b, s:i, s:i, s:o, s:o, s:o}", "identical",
			     !verdict->differences.count, "status", verdict->status,
			     "emulated_status", verdict->emulated_status, "twins",
			     json_any_texts(&verdict->twins), "differences", differences,
			     "culprits", json_any_texts(&verdict->culprits)));
}

static void print_difference(const struct verdict *verdict, const struct difference *found)
{
	const char *file = path_below(found->path, RESULT_FILES);

	TABLE_EACH (row, phrases)
		if (equal(row->kind, found->kind))
			printf("%s %s", file ? file : found->path, row->phrase);
	if (found->sections.count)
		printf(" in %s", text_join(&found->sections, ", "));
	if (equal(found->path, RESULT_STATUS))
		printf(": %d with twins, %d without", verdict->status, verdict->emulated_status);
	if (found->is_unstable)
		puts("\n  cause: the build differs from itself (a time stamp, a process id, a race)");
	else
		printf("\n  cause: the twin of %s\n", text_join(&verdict->culprits, " and of "));
}

void verdict_print(const struct verdict *verdict)
{
	LIST_EACH (const struct difference, found, verdict->differences)
		print_difference(verdict, found);
	if (verdict->differences.count)
		return;
	printf("identical: files, standard output and exit status (%d)\n", verdict->status);
	if (verdict->twins.count)
		printf("twins checked: %s\n", text_join(&verdict->twins, ", "));
	else
		puts("no twin ran, so this shows only that the command repeats itself");
}
