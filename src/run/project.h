/* The project around the working folder, which a box can read, and with --top write. */
#pragma once

#include "base/error.h"

struct project {
	const char *top;
	const char *git_folder; /* of a linked work tree or a submodule, outside `top`; or NULL */
	const char *remark;	/* why such a folder is not to be bound; or NULL */
};

int project_find(struct project *project, struct error *err);
