/* The libraries that loading one binary brings in, found as the target's loader finds them. */
#pragma once

#include "audit/target.h"

/* One needed library of one binary. */
struct dependency {
	const char *name;
	const struct dependency
		*parent;	    /* how the binary that needs it came in; NULL for the top */
	struct binary *binary;	    /* NULL if it is missing, or comes with the driver */
	const char *driver_symbols; /* patterns, if it comes with the driver */
};

struct closure {
	bool is_musl;
	struct list dependencies; /* of struct dependency; the first is the top binary itself */
	struct list scope;	  /* of struct dependency: the first for each binary */
};

/* `reports` are all the given files: a library among them counts as installed. */
struct closure closure_of(struct binary *top, struct target *target, const struct list *reports);

/* The library of that name among the report's binaries, or NULL. */
struct binary *report_find_library(const struct report *report, const char *name,
				   const struct arch *arch);
/* What follows $ORIGIN at the start of a run path's folder, or NULL. */
const char *after_origin(const char *folder);
