/* Running a command with twins and without, and explaining what differs. */
#pragma once

#include "run/launch.h"

struct finding {
	const char *file; /* in the working folder; NULL for the two that are no files */
	const char *what; /* "file", "standard output" or "exit status" */
	const char *kind; /* as in struct difference */
	struct list sections;
	bool is_unstable; /* two runs that are alike differ here too */
};

struct verdict {
	int status, emulated_status;
	struct list twins;    /* the names of those that ran */
	struct list findings; /* of struct finding; empty if all matches */
	struct list culprits; /* the twins without which the stable findings go away */
};

/* The launch's plan has its command. The working folder is only read. */
int verify_run(struct launch *launch, struct verdict *verdict, struct error *err);
void verdict_print(const struct verdict *verdict, bool as_json);
