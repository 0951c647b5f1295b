#include "cli/verb.h"
#include "outside/outside.h"
#include "view/open.h"

static const struct option_row wrap_options[] = {
	{"--env", &option_list, AT(request.env), "NAME=VALUE", "set a variable for the tools"},
	CACHE_OPTIONS(AT(request.cache), AT(request.cache_size)),
	{"--exec", &option_choice, AT(request.exec_mode), EXEC_MODE_NAMES,
	 "how the tools' own programs are caught; not binfmt"},
	{"--emulate", &option_flag, AT(request.emulate), NULL, "the tools run without twins"},
	{"--cpu", &option_text, AT(request.cpu), "MODEL", "the processor that target programs see"},
	{0},
};

#ifndef BUILDING_HELPER
static int prepare(struct request *request, struct launch *launch, struct error *err)
{
	request->outside = true;
	if (request->exec_mode == EXEC_BINFMT)
		return fail(err, "--exec=binfmt needs namespaces, and an outside build has none\n"
				 "leave the option out");
	if (launch_prepare(request, launch, err) < 0)
		return -1;
	if (launch->plan.in_image)
		return fail(err, "in an exported image the tools are plain commands already\n"
				 "call them as they are, or name another box with --box");
	if (!launch->plan.root)
		return 0;
	/* Without namespaces, a root serves only from the store. */
	launch->plan.root = NULL;
	return view_need(&request->choice, &launch->box, &launch->plan.view, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	struct launch launch;

	if (prepare(&arguments->request, &launch, err) < 0)
		return -1;
	/* Each call reads the box's [run] anew. */
	launch.request = &arguments->request;
	return outside_write(&launch, path_absolute(arguments->operands.items[0]), err);
}

static int call(struct arguments *arguments, struct error *err)
{
	struct launch launch;

	if (prepare(&arguments->request, &launch, err) < 0)
		return -1;
	launch.plan.argv = arguments->operands;
	return outside_call(&launch, arguments->words[1], err);
}
#endif

static const struct verb call_verb = {
	.name = "wrap " OUTSIDE_CALL " DIR",
	.run = IN_RUNNER(call),
	.options = {box_options, layer_options, wrap_options},
	.takes_command = true,
	.operands = "COMMAND...",
	.least = 1,
	.most = SIZE_MAX,
	.summary = "Run a command for the folder that `crossbox wrap` wrote",
	.examples = "DIR/bin/" OUTSIDE_RUNNER " ./main",
};

VERB(.name = "wrap", .rank = 100, .run = IN_RUNNER(run),
     .options = {box_options, layer_options, wrap_options}, .form_option = OUTSIDE_CALL,
     .form = &call_verb, .operands = "DIR", .least = 1, .most = 1,
     .summary = "Write a box's tools as plain commands for outside builds",
     .examples = "crossbox wrap ~/arm\ncmake -B build --toolchain ~/arm/toolchain.cmake\n"
		 "meson setup build --cross-file ~/arm/meson.ini");
