#include "doctor/doctor.h"
#include "cli/verb.h"
#include "sandbox/sandbox.h"

static const struct option_row options[] = {
	{"--json", &option_flag, AT(as_json), NULL, "print the findings as JSON"},
	{"--apparmor-profile", &option_flag, AT(prints_profile), NULL,
	 "print instead the profile that lets this copy use namespaces"},
	{0},
};

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	if (arguments->prints_profile && arguments->as_json)
		return fail(err, "an AppArmor profile has no JSON form\nleave out --json");
	if (arguments->prints_profile)
		fputs(apparmor_profile(), stdout);
	else
		doctor_report(arguments->as_json);
	return 0;
}
#endif

VERB(.name = "doctor", .rank = 70, .run = IN_RUNNER(run), .options = {options}, .operands = "",
     .summary = "Say which modes work here, and what blocks the others",
     .examples = "crossbox doctor\ncrossbox doctor --json");
