/* Applying a plan. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

/* How a plan is carried out on this machine. */
struct modes {
	enum exec_mode exec;
	bool namespaces, own_proc, overlay;
	bool own_network; /* it has a network namespace */
};

struct outcome {
	struct modes modes;
	int wait_status;
	int status; /* for crossbox to exit with */
	int stats;  /* RUN_STATS, open, if the plan asked for it; else -1 */
};

/* Runs the command to its end, in the best modes that the plan allows and the machine grants.
 * They are found by trying. Nothing that the command started is left when this returns.
 * If a SIGINT of ours ended the command, this process will end by SIGINT too when it exits. */
int sandbox_run(const struct plan *plan, struct outcome *outcome, struct error *err);

bool sandbox_has_namespaces(void);
/* Tries every feature, and prints what works. Changes nothing on the machine. */
void doctor_report(bool as_json);

/* Makes the folder of --persist if need be, and holds it for this process alone. */
int persist_open(const char *folder, struct upper *upper, struct error *err);
/* Its two steps, for a folder with another runner's layout. Paths have their links resolved. */
int persist_hold(const char *folder, struct error *err);
int persist_make(const char *folder, const struct upper *upper, struct error *err);

/* One line of --stats. */
struct usage {
	const char *name, *how;
	uint64_t runs, wall, processor; /* times in microseconds */
};

/* Reads RUN_STATS, closes it, and returns struct usage, the costliest first. */
struct list stats_read(int fd);
void stats_print(int fd);
