#include "cli/options.h"
#include "cli/verbs.h"
#include "pull/pull.h"

int verb_lock(const struct verb *verb, char **argv, struct error *err)
{
	struct box_choice choice = {.renews_lock = true};
	struct list names = {0};
	const struct option_group groups[] = {{box_options, &choice}, {0}};
	struct box box;

	if (options_parse(verb, argv, groups, &names, err) < 0)
		return -1;
	if (names.count && choice.name)
		return fail(err, "two boxes are named\n`crossbox lock` takes one at a time");
	if (names.count)
		choice.name = names.items[0];
	if (box_load(&choice, &box, err) < 0)
		return -1;

	struct store store = {.offline = choice.offline};
	int result = lock_box(&store, &box, err);

	store_end(&store);
	return result;
}
