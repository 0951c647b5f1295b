#include "verify/verify.h"

#include "base/status.h"
#include "cli/run_options.h"
#include "cli/verbs.h"

static const struct option_row options[] = {
	{"--json", NULL, OPTION_FLAG, 0, "print the verdict as JSON"},
	{0},
};

/* Each would carry something from one run to the next, or make the two runs the same. */
static const char *unfit_option(const struct request *request)
{
	if (request->persist)
		return "--persist";
	if (request->emulate)
		return "--emulate";
	if (request->debug || request->strace)
		return request->debug ? "--debug" : "--strace";
	return request->stats ? "--stats" : NULL;
}

int verb_verify(const struct verb *verb, char **argv, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	bool as_json = false;
	const struct option_group groups[] = {
		{box_options, &request.choice}, {run_options, &request}, {options, &as_json}, {0}};
	struct list command = {0};
	struct launch launch;
	struct verdict verdict;

	if (options_parse(verb, argv, groups, &command, err) < 0)
		return -1;
	if (unfit_option(&request))
		return fail(err,
			    "`crossbox verify` cannot compare runs with %s\nleave the option out",
			    unfit_option(&request));
	if (launch_prepare(&request, &launch, err) < 0)
		return -1;
	launch.plan.argv = command;
	if (verify_run(&launch, &verdict, err) < 0)
		return -1;
	verdict_print(&verdict, as_json);
	return verdict.findings.count ? STATUS_CHECK_FAILED : 0;
}
