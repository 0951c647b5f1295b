#include "cli/verb.h"
#include "run/launch.h"

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	struct launch launch;

	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	launch_plan_shell(&launch, &launch.plan.argv);
	launch.plan.has_terminal = isatty(STDIN_FILENO);
	launch_remark(&launch);
	return launch_run_and_report(&launch, err);
}
#endif

VERB(.name = "shell", .rank = 20, .run = IN_RUNNER(run),
     .options = {box_options, layer_options, run_options}, .operands = "",
     .summary = "Open an interactive shell in a box",
     .examples = "crossbox shell\ncrossbox shell --net --uid 0 --persist state");
