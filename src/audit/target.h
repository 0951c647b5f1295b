/* The machine that files are judged against: a box's root, as its loader sees it. */
#pragma once

#include "audit/binary.h"

struct target {
	int root;
	const struct arch *arch;
	const char *glibc;		   /* its version, or NULL */
	const struct policy *policy;	   /* may be NULL */
	struct binary *musl;		   /* NULL without musl, which may also lie beside glibc */
	struct list folders, musl_folders; /* where each loader looks after a run path */
	struct list loaded;		   /* of struct binary: each library is read once */
};

/* `library_path` is the box's LD_LIBRARY_PATH, as seen from `root`. */
int target_open(struct target *target, const char *root, const struct arch *arch,
		const struct list *library_path, struct error *err);
/* The library at `path`, on the target or on the host; NULL if the loader would pass it over. */
struct binary *target_load(struct target *target, enum home home, const char *path);
/* A library from the target's own folders, or NULL. */
struct binary *target_find(struct target *target, bool is_musl, const char *name);
