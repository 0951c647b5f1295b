/* The options of a run, and the plan that they make together with a box. */
#pragma once

#include "box/box.h"
#include "sandbox/plan.h"

struct request {
	struct box_choice choice;
	struct list binds, read_only_binds; /* host, guest, host, ... */
	struct list env;		    /* NAME or NAME=VALUE */
	const char *folder, *hostname, *persist, *cpu, *debug, *strace;
	int64_t uid, gid, status_fd; /* -1 if not given */
	enum exec_mode exec_mode;
	enum isolation isolation;
	struct limits limits;
	bool shares_network, emulate, stats;
	bool outside; /* the command is one step of a build that runs outside any box */
};

#define REQUEST_DEFAULTS ((struct request){.uid = -1, .gid = -1, .status_fd = -1})

/* Fills all of the plan but its view, its upper folders and its command. `box` is NULL in an
 * exported image. */
int request_plan(const struct request *request, const struct box *box, struct plan *plan,
		 struct error *err);
