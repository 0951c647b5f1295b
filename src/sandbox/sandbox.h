/* Applying a plan. */
#pragma once

#include "sandbox/state/state.h"

struct outcome {
	struct modes modes;
	int wait_status;
	int status; /* for crossbox to exit with */
	int root;   /* if the plan asked for it */
	int stats;  /* RUN_STATS, open, if the plan asked for it; else -1 */
};

/* Runs the command to its end, in the best modes that the plan allows and the machine grants.
 * They are found by trying. Nothing that the command started is left when this returns.
 * If a SIGINT of ours ended the command, this process will end by SIGINT too when it exits. */
int sandbox_run(const struct plan *plan, struct outcome *outcome, struct error *err);

bool sandbox_has_namespaces(void);

/* What on this machine most likely refuses a feature. */
struct blocker {
	const char *cause, *remedy; /* `remedy` is NULL if the cause is not known */
	const char *workaround;	    /* how to do without the feature */
};

struct blocker blocker_find(enum feature feature);
/* Tries the feature alone, in a child. *refused may name another one that it rests on. */
int feature_probe(enum feature feature, enum feature *refused, struct error *err);

/* One line of --stats. */
struct usage {
	const char *name, *how;
	uint64_t runs, wall, processor; /* times in microseconds */
};

/* Reads RUN_STATS, closes it, and returns struct usage, the costliest first. */
struct list stats_read(int fd);
void stats_print(int fd);

/* Where AppArmor restricts user namespaces, as on Ubuntu 24.04, it grants them by the path of a
 * program. data/crossbox.apparmor knows the usual paths; this is for whichever copy is running.
 * These are the profiles for its programs that make namespaces. */
const char *apparmor_profile(void);
/* One line for a POSIX shell, which loads them and has them loaded at every boot. */
const char *apparmor_install_command(void);
