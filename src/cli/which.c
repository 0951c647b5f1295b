/* The dispatcher answers, from inside the box, so the answer is the one that a run would get. */
#include "cli/run_options.h"
#include "cli/verbs.h"
#include "run/launch.h"

int verb_which(const struct verb *verb, char **argv, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	const struct option_group groups[] = {
		{box_options, &request.choice}, {run_options, &request}, {0}};
	struct list operands = {0};
	struct launch launch;
	struct outcome outcome;

	if (options_parse(verb, argv, groups, &operands, err) < 0 ||
	    launch_prepare(&request, &launch, err) < 0)
		return -1;
	LIST_ADD(&launch.plan.argv, TOOLS_DISPATCHER, "--which", operands.items[0]);
	return launch_run(&launch, &outcome, err) < 0 ? -1 : outcome.status;
}
