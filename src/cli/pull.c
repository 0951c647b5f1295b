#include "pull/pull.h"
#include "cli/options.h"
#include "cli/verbs.h"

static const struct option_row pull_options[] = {
	{"--check", NULL, OPTION_FLAG, offsetof(struct store, check),
	 "read every file of the box, and repair what is damaged"},
	{0},
};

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

int verb_pull(const struct verb *verb, char **argv, struct error *err)
{
	struct box_choice choice = {0};
	struct store store = {0};
	struct list names = {0};
	const struct option_group groups[] = {{box_options, &choice}, {pull_options, &store}, {0}};

	if (options_parse(verb, argv, groups, &names, err) < 0)
		return -1;
	if (choice.name || !names.count)
		list_add(&names, choice.name);
	store.offline = choice.offline;

	int result = pull_each(&store, choice, &names, err);

	store_end(&store);
	return result;
}
