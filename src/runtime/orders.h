/* What a container is run with: from its annotations, and from the `crossbox build` that it is a
 * step of. */
#pragma once

#include "base/json.h"
#include "cache/keeper.h"

#define RUNTIME_PROGRAM "crossbox-runtime"
#define RUNTIME_VARIABLE "CROSSBOX_RUNTIME"
/* `RUNTIME_PROGRAM --BUILD_OPTION=FOLDER ...`. The folder has the orders, and gets the other two.
 */
#define BUILD_OPTION "crossbox-build"
#define BUILD_STATS "stats"
#define BUILD_FAILED "failed" /* there once a foreign step has failed */

struct orders {
	const char *build; /* that folder, or NULL */
	const char *cpu;
	bool emulate, stats, offline, has_gpu;
	bool has_binfmt;     /* the builder's user namespace has the dispatcher already */
	bool shares_network; /* a step may have the host's */
	bool opens_shell;
	struct cache cache;
};

/* Fails like a system call. */
int orders_write(const struct orders *orders);
int orders_read(const char *build, struct orders *orders, struct error *err);
int orders_add_annotations(json_t *annotations, struct orders *orders, struct error *err);

/* RUNTIME_VARIABLE's, or runc or crun on PATH; else NULL. */
const char *runtime_behind(void);
