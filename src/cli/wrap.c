#include "outside/wrap.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/verbs.h"
#include "view/open.h"

#define AT(field) offsetof(struct request, field)

static const struct option_row wrap_options[] = {
	{"--env", "NAME=VALUE", OPTION_LIST, AT(env), "set a variable for the tools"},
	{"--exec", EXEC_MODE_NAMES, OPTION_CHOICE, AT(exec_mode),
	 "how the tools' own programs are caught; not binfmt"},
	{"--emulate", NULL, OPTION_FLAG, AT(emulate), "the tools run without twins"},
	{"--cpu", "MODEL", OPTION_TEXT, AT(cpu), "the processor that target programs see"},
	{0},
};

static const struct verb call_verb = {
	.name = "wrap " WRAP_CALL " DIR",
	.operands = "COMMAND...",
	.least = 1,
	.most = SIZE_MAX,
	.summary = "Run a command for the folder that `crossbox wrap` wrote",
	.examples = "DIR/bin/" WRAP_RUNNER " ./main",
};

static int prepare(const struct request *request, struct launch *launch, struct error *err)
{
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

int verb_wrap(const struct verb *verb, char **argv, struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	const struct option_group groups[] = {
		{box_options, &request.choice}, {wrap_options, &request}, {0}};
	bool is_call = equal(argv[0], WRAP_CALL) && argv[1];
	struct list operands = {0};
	struct launch launch;

	request.outside = true;
	if (options_parse(is_call ? &call_verb : verb, is_call ? argv + 2 : argv, groups, &operands,
			  err) < 0 ||
	    prepare(&request, &launch, err) < 0)
		return -1;
	if (!is_call)
		return wrap_write(&launch, path_absolute(operands.items[0]), err);
	launch.plan.argv = operands;
	return wrap_call(&launch, argv[1], err);
}
