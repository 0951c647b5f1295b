#include "export/export.h"
#include "cli/options.h"
#include "cli/verbs.h"

static const struct option_row export_options[] = {
	{"--format", "oci|tar", OPTION_CHOICE, 0,
	 "an OCI archive (the default), or a tar of the image's root"},
	{0},
};

int verb_export(const struct verb *verb, char **argv, struct error *err)
{
	struct box_choice choice = {0};
	enum export_format format = EXPORT_OCI;
	const struct option_group groups[] = {
		{box_options, &choice}, {export_options, &format}, {0}};
	struct list files = {0};
	struct box box;

	if (options_parse(verb, argv, groups, &files, err) < 0 || box_load(&choice, &box, err) < 0)
		return -1;

	struct store store = {.offline = choice.offline};
	int result = export_box(&store, &box, format, files.items[0], err);

	store_end(&store);
	return result;
}
