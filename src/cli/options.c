/* The options that several verbs share. */
#include "cli/verb.h"

static const struct option_type option_box = {1, option_read_text, box_shipped_names};

const struct option_row box_options[] = {
	{"--box", &option_box, AT(request.choice.name), "NAME|FILE",
	 "default: CROSSBOX_BOX, else the nearest " BOX_FILE_NAME ", else " DEFAULT_BOX},
	{"--root", &option_text, AT(request.choice.root), "DIR",
	 "any unpacked root instead of a box"},
	{0},
};

const struct option_row layer_options[] = {
	{"--with", &option_list, AT(request.choice.with), "NAME",
	 "add a Debian package, cuda:PART, conda:SPEC or twin:TOOL"},
	{"--layer", &option_pairs, AT(request.choice.layers), "DIR GUEST", "one more layer"},
	{"--offline", &option_flag, AT(request.choice.offline), NULL,
	 "use only what the store holds"},
	{0},
};
