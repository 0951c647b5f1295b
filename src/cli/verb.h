/* A verb is one file in this folder that ends in VERB(...).
 *
 * Each such file is compiled for the runner and for the helper, so that both know every verb. Its
 * code goes into only one of them, since the runner must not link the helper's libraries: it
 * stands inside `#ifndef BUILDING_HELPER` and is named with IN_RUNNER, or the other way round. */
#pragma once

#include "build/build.h"
#include "export/export.h"
#include "matrix/matrix.h"
#include "run/options.h"

/* What a verb's command line is read into. */
struct arguments {
	struct request request; /* first, so that run_options find it */
	char **words;		/* all that follows the verb */
	struct list operands;
	bool as_json;

	bool revoke;		    /* allow */
	const char *policy;	    /* audit */
	struct build_request build; /* build */
	bool prints_profile;	    /* doctor */
	enum export_format format;  /* export */
	struct gc_request gc;	    /* gc */
	struct matrix matrix;	    /* matrix */
	struct list job;	    /* matrix: its folder and its box, if this process is a job */
	const char *junit;	    /* matrix */
	bool check;		    /* pull */
};

#define AT(field) offsetof(struct arguments, field)

/* Ends the work on a struct store when its variable goes out of scope. */
#define AUTO_END __attribute__((cleanup(store_end)))

extern const struct option_row box_options[];	 /* --box and --root */
extern const struct option_row layer_options[];	 /* --with, --layer and --offline */
extern const struct option_row engine_options[]; /* what else an engine gives its containers */

struct verb {
	const char *name;
	int rank; /* its place in --help */
	/* Returns the exit status, or -1. NULL in the program that does not have its code. */
	int (*run)(struct arguments *arguments, struct error *err);
	const struct option_row *options[5]; /* tables, in the order of --help; NULL ends them */
	const char *operands;		     /* as --help shows them */
	size_t least, most;		     /* how many of them */
	bool takes_command;		     /* options end at the first operand */
	bool takes_truth;		     /* as in struct option_parser */
	bool takes_boxes;		     /* operands complete as the names of boxes */
	const char *summary, *examples;
	/* A second form, for crossbox's own scripts: `VERB FORM_OPTION VALUE ...` */
	const char *form_option;
	const struct verb *form;
};

/* The linker gathers these pointers into one array, which main.c reads. */
#define VERB(...)                                                                                  \
	static const struct verb *const registration __attribute__((used, section("verbs"))) =     \
		&(const struct verb)                                                               \
	{                                                                                          \
		__VA_ARGS__                                                                        \
	}

#ifdef BUILDING_HELPER
#define IN_RUNNER(function) NULL
#else
#define IN_RUNNER(function) (function)
#endif
#ifdef BUILDING_RUNNER
#define IN_HELPER(function) NULL
#else
#define IN_HELPER(function) (function)
#endif

/* Reads `argv`, which begins after the verb, and runs the verb, or answers --help or --complete. */
int verb_run(const struct verb *verb, char **argv, struct error *err);

/* The scripts in data/completions run `crossbox VERB --complete WORD...`, whose last word is the
 * one being typed. The answer is a line for each candidate, with a tab before its description. No
 * line means any file. */
#define COMPLETE_OPTION "--complete"
void complete_offer(const char *typed, const char *candidate, const char *description);
