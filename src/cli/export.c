#include "cli/verb.h"
#include "export/base.h"

static const struct option_row export_options[] = {
	{"--format", &option_choice, AT(format), "oci|tar",
	 "an OCI archive (the default), or a tar of the image's root"},
	{0},
};

#ifndef BUILDING_RUNNER
static int run(struct arguments *arguments, struct error *err)
{
	AUTO_END struct store store = {.offline = arguments->request.choice.offline};
	struct box box;

	if (box_load(&arguments->request.choice, &box, err) < 0)
		return -1;
	return export_box(&store, &arguments->request.choice, &box, arguments->format,
			  arguments->operands.items[0], err);
}

static int run_as_base(struct arguments *arguments, struct error *err)
{
	arguments->format = EXPORT_BASE;
	list_add(&arguments->operands, arguments->words[1]);
	return run(arguments, err);
}
#endif

static const struct verb base_verb = {
	.name = "export " BASE_FORM " FILE",
	.run = IN_HELPER(run_as_base),
	.options = {box_options},
	.operands = "",
	.summary = "Write a box as an image for FROM",
	.examples = "crossbox build .",
};

VERB(.name = "export", .rank = 110, .form_option = BASE_FORM, .form = &base_verb,
     .run = IN_HELPER(run), .options = {box_options, layer_options, export_options},
     .operands = "FILE", .least = 1, .most = 1, .summary = "Write a box as a container image",
     .examples = "crossbox export --format=oci cuda.oci.tar\n"
		 "crossbox export --box cuda12.4 --format=tar root.tar");
