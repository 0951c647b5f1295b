/* What this machine grants, and for what it refuses, the cause and the remedy. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct diagnosis {
	const char *name, *purpose;
	bool works;
	const char *blocker, *remedy; /* NULL where it works */
};

struct health {
	struct list diagnoses;	      /* of struct diagnosis */
	const char *exec, *isolation; /* what auto comes to */
};

/* Changes nothing on the machine. */
void doctor_examine(struct health *health);
