/* The verbs. The runner and the helper share this table, and each links its own verbs:
 * the functions are weak, and one that is missing from the runner is the helper's. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/error.h"

struct verb;

/* Returns the exit status, or -1 with `err` set. `argv` begins after the verb. */
typedef int verb_function(const struct verb *verb, char **argv, struct error *err);

struct verb {
	const char *name;
	verb_function *run;
	const char *operands;
	size_t least, most; /* how many of them */
	const char *summary, *examples;
};

/* If so, its options end at the first operand. */
static inline bool verb_takes_command(const struct verb *verb)
{
	return strstr(verb->operands, "COMMAND") != NULL;
}

__attribute__((weak)) verb_function verb_run, verb_shell, verb_pull, verb_lock, verb_list, verb_gc,
	verb_doctor, verb_which, verb_verify, verb_wrap, verb_export, verb_matrix, verb_audit;
