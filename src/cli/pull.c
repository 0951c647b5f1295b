#include "cli/verb.h"
#include "pairs/pairs.h"
#include "view/open.h"

static const struct option_row pull_options[] = {
	{"--check", &option_flag, AT(check), NULL,
	 "read every file of the box, and repair what is damaged"},
	{"--build-twins", &option_flag, AT(request.builds_twins), NULL,
	 "build the twins of compilers that have none, from source"},
	{0},
};

#ifndef BUILDING_RUNNER
static int pull_all(struct arguments *arguments, bool surveys, struct error *err)
{
	struct box_choice choice = arguments->request.choice;
	AUTO_END struct store store = {.offline = choice.offline, .check = arguments->check};

	if (choice.name || !arguments->operands.count)
		list_add(&arguments->operands, choice.name);
	for (size_t i = 0; i < arguments->operands.count; i++) {
		struct box box;

		choice.name = arguments->operands.items[i];
		if (box_load(&choice, &box, err) < 0 || pairs_pull_and_pin(&store, &box, err) < 0 ||
		    (surveys && view_survey(&choice, arguments->request.builds_twins, err) < 0))
			return -1;
		if (store.check)
			notice("%s is sound", box.name);
	}
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct box_choice *choice = &arguments->request.choice;
	bool is_named = choice->name || choice->root || arguments->operands.count;
	bool has_box = is_named || box_find_file() || getenv("CROSSBOX_BOX");
	AUTO_END struct store store = {.offline = choice->offline};

	if ((has_box || !arguments->request.builds_twins) && pull_all(arguments, true, err) < 0)
		return -1;
	if (!arguments->request.builds_twins || is_named)
		return 0;

	int count = pairs_build_wished(&store, err);

	if (!count && !has_box)
		notice("no run has met a compiler whose twin is yet to be built\n"
		       "run its build once, or name a box or a --root that has it");
	return count < 0 ? -1 : 0;
}

static int run_for_run(struct arguments *arguments, struct error *err)
{
	return pull_all(arguments, false, err);
}
#endif

static const struct verb for_run_verb = {
	.name = "pull " PULL_FOR_OPTION " run",
	.run = IN_HELPER(run_for_run),
	.options = {box_options, layer_options},
	.operands = "",
	.summary = "Pull the box that a run needs",
	.examples = "crossbox run -- true",
};

VERB(.name = "pull", .rank = 30, .run = IN_HELPER(run), .form_option = PULL_FOR_OPTION,
     .form = &for_run_verb, .options = {box_options, layer_options, pull_options},
     .operands = "[BOX...]", .most = SIZE_MAX, .takes_boxes = true,
     .summary = "Download boxes into the store",
     .examples = "crossbox pull\ncrossbox pull cuda12.4 musl-host\ncrossbox pull --check");
