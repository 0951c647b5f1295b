#include <stdio.h>

#include "base/text.h"
#include "box/places.h"
#include "cli/options.h"
#include "cli/verbs.h"
#include "store/gc.h"

static const struct option_row gc_options[] = {
	{"--all", NULL, OPTION_FLAG, 0, "remove every box that no run is using"},
	{0},
};

int verb_gc(const struct verb *verb, char **argv, struct error *err)
{
	bool all = false;
	const struct option_group groups[] = {{gc_options, &all}, {0}};
	struct list operands = {0};
	struct gc_sizes sizes;

	if (options_parse(verb, argv, groups, &operands, err) < 0 || gc_run(all, &sizes, err) < 0)
		return -1;
	printf("freed %s; %s now takes %s\n",
	       format_size(sizes.before > sizes.after ? sizes.before - sizes.after : 0),
	       store_folder(), format_size(sizes.after));
	return 0;
}
