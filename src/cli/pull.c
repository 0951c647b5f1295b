#include "pull/pull.h"
#include "cli/verb.h"

static const struct option_row pull_options[] = {
	{"--check", &option_flag, AT(check), NULL,
	 "read every file of the box, and repair what is damaged"},
	{0},
};

#ifndef BUILDING_RUNNER
static int run(struct arguments *arguments, struct error *err)
{
	struct box_choice choice = arguments->request.choice;
	AUTO_END struct store store = {.offline = choice.offline, .check = arguments->check};

	if (choice.name || !arguments->operands.count)
		list_add(&arguments->operands, choice.name);
	for (size_t i = 0; i < arguments->operands.count; i++) {
		struct box box;
		const char *key;

		choice.name = arguments->operands.items[i];
		if (box_load(&choice, &box, err) < 0 || pull_box(&store, &box, &key, err) < 0)
			return -1;
		if (store.check)
			notice("%s is sound", box.name);
	}
	return 0;
}
#endif

VERB(.name = "pull", .rank = 30, .run = IN_HELPER(run),
     .options = {box_options, layer_options, pull_options}, .operands = "[BOX...]",
     .most = SIZE_MAX, .takes_boxes = true, .summary = "Download boxes into the store",
     .examples = "crossbox pull\ncrossbox pull cuda12.4 musl-host\ncrossbox pull --check");
