#include "cli/verb.h"
#include "engine/engine.h"
#include "pairs/pairs.h"
#include "pull/pull.h"

#ifndef BUILDING_RUNNER
static int run(struct arguments *arguments, struct error *err)
{
	struct box_choice choice = arguments->request.choice;
	AUTO_END struct store store = {.offline = choice.offline};
	struct box box;

	choice.renews_lock = true;
	if (choice.with.count)
		return fail(err,
			    "--with is for one run, and never enters a box's lock\n"
			    "write 'with = %s' under [box] in a box file",
			    text_join(&choice.with, " "));
	if (arguments->operands.count && choice.name)
		return fail(err, "two boxes are named\n`crossbox lock` takes one at a time");
	if (arguments->operands.count)
		choice.name = arguments->operands.items[0];
	if (box_load(&choice, &box, err) < 0)
		return -1;
	if (lock_box(&store, &box, err) < 0)
		return -1;
	/* Which tools an image has shows only once it is unpacked. */
	return pairs_are_pinned_for(&box) ? pairs_pull_and_pin(&store, &box, err) : 0;
}

static int print_platforms(struct arguments *arguments, struct error *err)
{
	AUTO_END struct store store = {0};
	struct list platforms = {0};
	struct box box;

	if (box_load(&(struct box_choice){.name = arguments->words[1]}, &box, err) < 0 ||
	    image_platforms(&store, &box, &platforms, err) < 0)
		return -1;
	return puts(text_join(&platforms, "\n")) < 0;
}
#endif

static const struct verb platforms_verb = {
	.name = "lock " PLATFORMS_OPTION " BOX",
	.run = IN_HELPER(print_platforms),
	.operands = "",
	.summary = "List the architectures of an engine's image",
	.examples = "crossbox engine -- docker pull debian",
};

VERB(.name = "lock", .rank = 40, .form_option = PLATFORMS_OPTION, .form = &platforms_verb,
     .run = IN_HELPER(run), .options = {box_options, layer_options}, .operands = "[BOX]", .most = 1,
     .takes_boxes = true, .summary = "Pin a box to the files that its sources offer now",
     .examples = "crossbox lock\ncrossbox lock ci/arm.ini");
