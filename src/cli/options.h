/* Command lines, from tables. The same tables print --help. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

struct verb;

enum option_kind {
	OPTION_FLAG,   /* bool */
	OPTION_TEXT,   /* const char * */
	OPTION_LIST,   /* struct list; each use adds as many strings as `values` has words */
	OPTION_NUMBER, /* int64_t, from 0 to UINT32_MAX - 1 */
	OPTION_SIZE,   /* uint64_t, in bytes */
	OPTION_CHOICE, /* an enum: the place of the word in `values`, which '|' separates */
};

struct option_row {
	const char *name;   /* with its dashes; NULL ends a table */
	const char *values; /* as --help shows them; NULL for a flag */
	enum option_kind kind;
	size_t offset;	  /* in the group's target */
	const char *help; /* NULL hides an option that only crossbox itself gives */
};

struct option_group {
	const struct option_row *rows; /* NULL ends an array of groups */
	void *target;
};

/* --box, --root, --layer and --offline, into a struct box_choice. */
extern const struct option_row box_options[];
/* The same without the first two, for a verb that chooses its boxes another way. */
#define LAYER_OPTIONS (box_options + 2)

/* The rows that --help shows, its own included. */
struct list options_shown(const struct option_group *groups);
/* NULL if there is none. `target`, unless NULL, receives that of the row's group. */
const struct option_row *option_find(const struct option_group *groups, const char *name,
				     void **target);

/* Reads `argv`, which begins after the verb, and collects what is not an option in `operands`.
 * For a verb that takes a command, options end at the first operand. --help ends the process. */
int options_parse(const struct verb *verb, char **argv, const struct option_group *groups,
		  struct list *operands, struct error *err);
