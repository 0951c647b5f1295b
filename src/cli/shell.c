#include "box/places.h"
#include "cli/verb.h"
#include "run/launch.h"
#include "view/changes.h"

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

static int run_for_changes(struct arguments *arguments, struct error *err)
{
	enum { MOST_SECONDS = 3600 };
	struct plan plan;
	struct outcome outcome;

	plan_init(&plan);
	plan.view = arguments->words[1];
	plan.folder = "/tmp/work";
	plan_mount(&plan, MOUNT_READ_ONLY, path_absolute(CHANGES_WORK), plan.folder);
	plan.argv = LIST_OF("/bin/sh", arguments->operands.items[0]);
	plan.env = LIST_OF("PATH=" USUAL_PATH, format("SOURCE_DATE_EPOCH=%d", STORE_EPOCH));
	plan.hostname = "crossbox";
	plan.uid = plan.gid = 0;
	plan.acts_as_root = plan.maps_one_id = plan.keeps_etc = plan.is_quiet = true;
	plan.needs_writable_root = plan.changes_much = plan.returns_root = true;
	plan.isolation = ISOLATION_NAMESPACE;
	plan.limits.seconds = MOST_SECONDS;
	umask(022);
	if (sandbox_run(&plan, &outcome, err) < 0 ||
	    changes_write(outcome.root, path_join(plan.view, VIEW_ROOT),
			  arguments->operands.items[1], err) < 0)
		return -1;
	return outcome.status;
}
#endif

static const struct verb changes_verb = {
	.name = "shell " CHANGES_OPTION " DIR",
	.run = IN_RUNNER(run_for_changes),
	.operands = "SCRIPT [TREE]",
	.least = 1,
	.most = 2,
	.summary = "Run a script for a pull, and keep what it changes",
	.examples = "crossbox pull",
};

VERB(.name = "shell", .rank = 20, .form_option = CHANGES_OPTION, .form = &changes_verb,
     .run = IN_RUNNER(run), .options = {box_options, layer_options, run_options}, .operands = "",
     .summary = "Open an interactive shell in a box",
     .examples = "crossbox shell\ncrossbox shell --net --uid 0 --persist state");
