#include "pull/pull.h"
#include "cli/verb.h"

struct pull_arguments {
	struct arguments common;
	bool check;
};

static const struct option_row pull_options[] = {
	{"--check", &option_flag, offsetof(struct pull_arguments, check), NULL,
	 "read every file of the box, and repair what is damaged"},
	{0},
};

#ifndef BUILDING_RUNNER
static int pull_each(struct store *store, struct box_choice choice, const struct list *names,
		     struct error *err)
{
	for (size_t i = 0; i < names->count; i++) {
		struct box box;
		const char *key;

		choice.name = names->items[i];
		if (box_load(&choice, &box, err) < 0 || pull_box(store, &box, &key, err) < 0)
			return -1;
		if (store->check)
			notice("%s is sound", box.name);
	}
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct pull_arguments *own = (void *)arguments;
	struct box_choice choice = arguments->request.choice;
	struct store store = {.offline = choice.offline, .check = own->check};

	if (choice.name || !arguments->operands.count)
		list_add(&arguments->operands, choice.name);

	int result = pull_each(&store, choice, &arguments->operands, err);

	store_end(&store);
	return result;
}
#endif

VERB(.name = "pull", .rank = 30, .run = IN_HELPER(run),
     .options = {box_options, layer_options, pull_options},
     .own_size = sizeof(struct pull_arguments), .operands = "[BOX...]", .most = SIZE_MAX,
     .takes_boxes = true, .summary = "Download boxes into the store",
     .examples = "crossbox pull\ncrossbox pull cuda12.4 musl-host\ncrossbox pull --check");
