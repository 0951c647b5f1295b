#include "cli/verb.h"

static const struct option_row gc_options[] = {
	{"--all", &option_flag, AT(gc.all), NULL, "remove every box that no run is using"},
	{"--alone", &option_flag, AT(gc.is_alone), NULL,
	 "no other node uses the store: go on where locks are local"},
	{0},
};

#ifndef BUILDING_RUNNER
static int run(struct arguments *arguments, struct error *err)
{
	struct gc_sizes sizes;

	if (kept_prune(arguments->gc.all, err) < 0 || gc_run(&arguments->gc, &sizes, err) < 0)
		return -1;
	printf("freed %s; %s now takes %s\n",
	       format_size(sizes.before > sizes.after ? sizes.before - sizes.after : 0),
	       store_folder(), format_size(sizes.after));
	return 0;
}
#endif

VERB(.name = "gc", .rank = 60, .run = IN_HELPER(run), .options = {gc_options}, .operands = "",
     .summary = "Remove from the store what no box needs",
     .examples = "crossbox gc\ncrossbox gc --all");
