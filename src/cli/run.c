#include "cli/verb.h"
#include "run/launch.h"
#include "twins/products.h"

static const struct option_row failure_options[] = {
	{"--shell-on-failure", &option_flag, AT(request.opens_shell), NULL,
	 "if the command fails, open a shell in its state"},
	{0},
};

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	enum { USUAL_HEAP = 124 << 10 };
	struct launch launch;

	memory_prepare(USUAL_HEAP);
	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	launch.plan.argv = arguments->operands;
	if (arguments->request.opens_shell)
		launch_plan_shell(&launch, &launch.plan.shell);
	launch_remark(&launch);

	int status = launch_run_and_report(&launch, err);

	if (status > 0 && status != STATUS_TIMEOUT && status <= STATUS_SIGNAL)
		launch_suggest_top(&launch);
	return status;
}

static int run_in_view(struct arguments *arguments, struct error *err)
{
	enum { MOST_SECONDS = 600 };
	struct plan plan;
	struct outcome outcome;

	plan_init(&plan);
	plan.view = arguments->words[1];
	plan.folder = path_absolute(".");
	plan_mount(&plan, MOUNT_WRITABLE, plan.folder, plan.folder);
	plan.argv = arguments->operands;
	env_set(&plan.box_env, "PATH=" USUAL_PATH);
	plan.hostname = "crossbox";
	plan.limits.seconds = MOST_SECONDS;
	plan.is_quiet = true;
	plan.keeps_tmp = true; /* a conda prefix may lie there */
	if (equal(getenv(ISOLATION_VARIABLE), "none"))
		plan.isolation = ISOLATION_NONE;
	return sandbox_run(&plan, &outcome, err) < 0 ? -1 : outcome.status;
}
#endif

static const struct verb in_view_verb = {
	.name = "run " IN_VIEW_OPTION " DIR",
	.run = IN_RUNNER(run_in_view),
	.takes_command = true,
	.operands = "COMMAND...",
	.least = 1,
	.most = SIZE_MAX,
	.summary = "Run a command for a pull, in a box that is not finished",
	.examples = "crossbox pull",
};

VERB(.name = "run", .rank = 10, .run = IN_RUNNER(run), .form_option = IN_VIEW_OPTION,
     .form = &in_view_verb, .options = {box_options, layer_options, run_options, failure_options},
     .operands = "[--] COMMAND...", .least = 1, .most = SIZE_MAX, .takes_command = true,
     .summary = "Run a command in a box",
     .examples = "crossbox run -- nvcc -arch=sm_90 saxpy.cu -o saxpy\n"
		 "crossbox run -- ./saxpy\n"
		 "crossbox run --top --with libgsl-dev -- cmake ..\n"
		 "crossbox run --box musl-host --stats -- make -j2");
