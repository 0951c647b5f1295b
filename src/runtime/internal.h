/* crossbox-runtime edits a container's config.json, and executes the real runtime. Two processes
 * stay: its init, which is the container's first, and one outside, which fetches twins and keeps
 * the cache. They talk over RUN_OUTSIDE. */
#pragma once

#include "plan/plan.h"
#include "runtime/orders.h"

/* In the container's run folder. */
#define RUN_INIT "init" /* this program */
#define RUN_OUTSIDE "outside"
#define RUN_BINFMT "binfmt"
#define BUNDLE_SOCKET "crossbox.socket" /* RUN_OUTSIDE, as the host sees it */

/* `RUN_INIT OPTION CAPABILITIES COMMAND...`, for the main process and for that of `exec`. The
 * capabilities, as a mask, are init's alone. */
#define INIT_OPTION "--init"
#define JOIN_OPTION "--join"
/* `RUN_INIT HOOK_OPTION ROOT HOME NAMESPACE` gives a user namespace other than that a binfmt_misc.
 */
#define HOOK_OPTION "--hook"

/* To init, with the socket of the cache's keeper if there is one. */
struct briefing {
	struct run_settings settings;
	bool has_binfmt, prints_stats, opens_shell;
};

/* From init, as one byte. */
enum report {
	REPORT_STARTED, /* with its standard error, and the listener of RUN_PAIRING */
	REPORT_NO_NETWORK,
	REPORT_SUCCEEDED, /* these two come with RUN_STATS, and are answered */
	REPORT_FAILED,
};

/* runc's command line. */
struct runc_call {
	struct list argv; /* with the real runtime first */
	size_t verb_at, id_at;
	const char *verb, *bundle, *process, *log, *build;
	bool logs_json;
};

void runc_read(char **argv, struct runc_call *call);
/* What the real runtime says of the call's container, or NULL. */
json_t *runc_state(const struct runc_call *call);
/* Where its callers look for the cause. */
void runc_log(const struct runc_call *call, const struct error *err);

/* Numbers beyond jansson's range survive these. */
json_t *config_read(const char *file, struct error *err);
int config_write(const char *file, const json_t *config, struct error *err);

struct bundle {
	const char *folder, *root;
	json_t *config;
};

/* That of an edited `process`, or NULL. */
const char *edit_find_init(const json_t *process);
bool edit_has_namespace(const json_t *config, const char *type, bool is_new);
void edit_process(json_t *process, const char *init, const char *option, bool may_trace);
void edit_config(const struct bundle *bundle, const struct plan *plan, const struct orders *orders);

int outside_start(const struct runc_call *call, const struct bundle *bundle, struct plan *plan,
		  struct orders *orders, struct error *err);

/* Both return an exit status, or -1. */
int init_run(char **argv, struct error *err);
int init_hook(char **argv);
