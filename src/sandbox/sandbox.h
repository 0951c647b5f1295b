/* Applying a plan. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

/* What a machine may refuse. */
enum feature {
	FEATURE_NONE,
	FEATURE_NAMESPACES,
	FEATURE_PROC,
	FEATURE_OVERLAY,
	FEATURE_BINFMT,
	FEATURE_PTRACE,
};

/* How a plan is carried out on this machine. */
struct modes {
	enum exec_mode exec;
	bool namespaces, own_proc, overlay;
};

struct outcome {
	struct modes modes;
	int wait_status;
	int status; /* for crossbox to exit with */
	int stats;  /* RUN_STATS, open, if the plan asked for it; else -1 */
	/* On failure: the plan's `root` would work if it were a view of the store. */
	bool needs_view;
};

/* Runs the command to its end, in the best modes that the plan allows and the machine grants.
 * They are found by trying. Nothing that the command started is left when this returns. */
int sandbox_run(const struct plan *plan, struct outcome *outcome, struct error *err);

/* Tries the feature in a child that does nothing else. If it is refused, `err` says by what,
 * and the remedy. */
int sandbox_probe(enum feature feature, struct error *err);
/* The kernel's Landlock ABI, or 0. */
int landlock_version(void);
/* Tries every feature, and prints what works. Changes nothing on the machine. */
void doctor_report(bool as_json);
