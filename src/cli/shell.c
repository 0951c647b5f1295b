#include <unistd.h>

#include "cli/run_options.h"
#include "cli/verbs.h"
#include "run/session.h"

int verb_shell(const struct verb *verb, char **argv, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	const struct option_group groups[] = {
		{box_options, &request.choice}, {run_options, &request}, {0}};
	struct list operands = {0};
	struct launch launch;

	if (options_parse(verb, argv, groups, &operands, err) < 0 ||
	    launch_prepare(&request, &launch, err) < 0)
		return -1;
	session_plan_shell(&launch, &launch.plan.argv);
	launch.plan.has_terminal = isatty(STDIN_FILENO);
	return session_run(&launch, err);
}
