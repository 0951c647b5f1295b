/* The dispatcher answers, from inside the box, so the answer is the one that a run would get. */
#include "cli/verb.h"
#include "run/launch.h"

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	struct launch launch;
	struct outcome outcome;

	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	LIST_ADD(&launch.plan.argv, TOOLS_DISPATCHER, "--which", arguments->operands.items[0]);
	return launch_run(&launch, &outcome, err) < 0 ? -1 : outcome.status;
}
#endif

VERB(.name = "which", .rank = 80, .run = IN_RUNNER(run),
     .options = {box_options, layer_options, run_options}, .operands = "PROGRAM", .least = 1,
     .most = 1, .summary = "Say how a program would run, and why",
     .examples = "crossbox which ptxas\ncrossbox which ./saxpy");
