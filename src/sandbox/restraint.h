/* --memory and --pids: a cgroup of the run's own where we may make one, else resource limits. */
#pragma once

#include "base/error.h"
#include "sandbox/plan.h"

struct restraint {
	struct {
		uint64_t limit;	    /* 0 for none */
		const char *cgroup; /* NULL if it is a resource limit */
		int members;	    /* the cgroup's list of processes, open */
	} each[2];
};

/* In the runner. Says on standard error which of the two ways it takes. */
int restraint_begin(const struct plan *plan, struct restraint *restraint, struct error *err);
/* In the command's process. */
int restraint_join(const struct restraint *restraint, struct error *err);
void restraint_end(const struct restraint *restraint);
