#include "verify/verify.h"

#include "cli/verb.h"

static const struct option_row options[] = {
	{"--json", &option_flag, AT(as_json), NULL, "print the verdict as JSON"},
	{0},
};

#ifndef BUILDING_HELPER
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

static int run(struct arguments *arguments, struct error *err)
{
	const char *unfit = unfit_option(&arguments->request);
	struct launch launch;
	struct verdict verdict;

	if (unfit)
		return fail(err,
			    "`crossbox verify` cannot compare runs with %s\nleave the option out",
			    unfit);
	arguments->request.bypasses_cache = true;
	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	if (launch.request->persist)
		return fail(err,
			    "`crossbox verify` cannot compare runs with the 'persist' of %s\n"
			    "name a box file without it, with --box",
			    launch.box.name);
	launch.plan.argv = arguments->operands;
	launch_remark(&launch);
	if (verify_run(&launch, &verdict, err) < 0)
		return -1;
	(arguments->as_json ? verdict_print_json : verdict_print)(&verdict);
	if (verdict.status)
		launch_suggest_top(&launch);
	return verdict.differences.count ? STATUS_CHECK_FAILED : 0;
}
#endif

VERB(.name = "verify", .rank = 90, .run = IN_RUNNER(run),
     .options = {box_options, layer_options, run_options, options}, .operands = "[--] COMMAND...",
     .least = 1, .most = SIZE_MAX, .takes_command = true,
     .summary = "Run a command with twins and without, and compare all it makes",
     .examples = "crossbox verify -- nvcc -arch=sm_90 -c saxpy.cu\ncrossbox verify --json -- make");
