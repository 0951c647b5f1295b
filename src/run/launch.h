/* From a request to a finished run: the steps that every verb which runs something shares. */
#pragma once

#include "run/request.h"
#include "sandbox/sandbox.h"

struct launch {
	const struct request *request;
	struct box box; /* unset in an exported image */
	struct plan plan;
};

/* Loads the box, pulls it if need be, and makes the plan, all but its command. */
int launch_prepare(const struct request *request, struct launch *launch, struct error *err);
int launch_run(struct launch *launch, struct outcome *outcome, struct error *err);

/* The box's root, as the host sees it. */
const char *launch_root(const struct launch *launch);
/* Lets the command work on `copy` in place of the working folder: at the same path where there
 * are namespaces, and else where the copy lies. */
int launch_on_copy(struct launch *launch, const char *copy, struct error *err);
