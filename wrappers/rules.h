/* What the dispatcher knows about particular tools. A rule is found by the program's file
 * name, and only shapes an invocation: whether a file has a twin was settled at pull time. */
#pragma once

#include "wrappers/job.h"

struct rule {
	const char *names; /* for text_matches */
	/* Applies however the program runs, so twin and emulation get the same invocation. */
	int (*prepare)(struct job *job, struct error *err);
	/* Why the twin cannot serve this invocation faithfully, or NULL. */
	const char *(*against_twin)(const struct job *job);
	/* Makes up for a difference between the twin and the foreign program. */
	void (*adjust_twin)(struct job *job);
	/* Mends or judges what the process `pid` made. If false it has changed the job, which then
	 * runs again. */
	bool (*review)(struct job *job, pid_t pid);
	bool reads_precompiled_headers;
};

extern const struct rule rule_gcc_driver, rule_clang, rule_gcc_proper, rule_collect2, rule_linker,
	rule_binutils, rule_nvcc, rule_nvlink, rule_cudafe, rule_cicc, rule_cmake, rule_pkg_config,
	rule_sort;

/* NULL if there is none. */
const struct rule *rule_for(const char *name);

/* The arguments after argv[0], with the words of each @FILE in its place. */
struct list job_words(const struct job *job);
/* The first of those that matches one of `patterns`, or NULL. */
const char *job_find_word(const struct job *job, const char *patterns);
/* Puts `arguments` in front of the caller's, which so keep the last word. */
void job_prepend(struct job *job, const struct list *arguments);
