#include "cli/run_options.h"
#include "cli/verbs.h"
#include "run/session.h"

static const struct option_row failure_options[] = {
	{"--shell-on-failure", NULL, OPTION_FLAG, 0,
	 "if the command fails, open a shell in its state"},
	{0},
};

int verb_run(const struct verb *verb, char **argv, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	bool shell_on_failure = false;
	const struct option_group groups[] = {{box_options, &request.choice},
					      {run_options, &request},
					      {failure_options, &shell_on_failure},
					      {0}};
	struct list command = {0};
	struct launch launch;

	if (options_parse(verb, argv, groups, &command, err) < 0 ||
	    launch_prepare(&request, &launch, err) < 0)
		return -1;
	launch.plan.argv = command;
	if (shell_on_failure)
		session_plan_shell(&launch, &launch.plan.shell);
	return session_run(&launch, err);
}
