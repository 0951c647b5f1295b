#include "sandbox/doctor.h"

#include <stdio.h>

#include "base/arch.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/verbs.h"

static const struct option_row options[] = {
	{"--json", NULL, OPTION_FLAG, 0, "print the findings as JSON"},
	{0},
};

static void print_json(const struct health *health, const struct list *arches)
{
	json_t *checks = json_object();

	LIST_EACH (const struct diagnosis, each, &health->diagnoses)
		json_object_set_new(checks, each->name,
				    json_pack("{s:b, s:o, s:o}", "works", each->works, "blocker",
					      json_any_text(each->blocker), "remedy",
					      json_any_text(each->remedy)));
	json_print(json_pack("{s:s, s:s, s:o, s:o}", "exec", health->exec, "isolation",
			     health->isolation, "architectures", json_any_texts(arches), "checks",
			     checks));
}

static void print_text(const struct health *health, const struct list *arches)
{
	LIST_EACH (const struct diagnosis, each, &health->diagnoses) {
		printf("%-12s %-8s %s\n", each->name, each->works ? "works" : "blocked",
		       each->purpose);
		if (!each->works)
			printf("  cause:  %s\n  remedy: %s\n", each->blocker, each->remedy);
	}
	printf("\nemulators: %s\nruns here use --exec=%s --isolation=%s\n", text_join(arches, ", "),
	       health->exec, health->isolation);
}

int verb_doctor(const struct verb *verb, char **argv, struct error *err)
{
	bool as_json = false;
	const struct option_group groups[] = {{options, &as_json}, {0}};
	struct list operands = {0}, arches = {0};
	struct health health;

	if (options_parse(verb, argv, groups, &operands, err) < 0)
		return -1;
	for (size_t i = 0; arch_at(i); i++)
		if (arch_at(i)->qemu)
			list_add(&arches, arch_at(i)->name);
	doctor_examine(&health);
	(as_json ? print_json : print_text)(&health, &arches);
	return 0;
}
