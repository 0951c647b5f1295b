/* Running a command with twins and without, and explaining what differs. */
#pragma once

#include "run/launch.h"

/* A run's result is a folder with these three in it, so one comparison covers them all. */
#define RESULT_FILES "files"
#define RESULT_OUTPUT "standard output"
#define RESULT_STATUS "exit status"

struct difference {
	const char *path;
	const char *kind; /* "content", "mode", "type", "link", "missing" or "extra" */
	/* For content: ELF sections, each after "MEMBER:" in an archive. */
	struct list sections;
	bool is_unstable; /* two runs that are alike differ here too */
};

struct verdict {
	int status, emulated_status;
	struct list twins;	 /* the names of those that ran */
	struct list differences; /* of struct difference; empty if all matches */
	struct list culprits;	 /* the twins without which the stable differences go away */
};

/* The launch's plan has its command. The working folder is only read. */
int verify_run(struct launch *launch, struct verdict *verdict, struct error *err);
void verdict_print(const struct verdict *verdict);
void verdict_print_json(const struct verdict *verdict);
/* Adds struct difference for `one` against the reference `other`. */
int trees_compare(const char *one, const char *other, struct list *differences, struct error *err);
