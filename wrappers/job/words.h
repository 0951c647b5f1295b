/* A command line as its program reads it: which words are options, which their values and which
 * inputs, with option files read in place. Rules ask this, and never match raw arguments. */
#pragma once

#include "base/base.h"

/* Lists of options have a space between them. Any option may have a value after '='. */
struct syntax {
	const char *separate;  /* these otherwise take the next word */
	const char *joined;    /* and these the rest of their own word, if there is one */
	const char *aliases;   /* OTHER=USUAL; rules see only the usual name */
	const char *file;      /* the option that names option files, or "@" for @FILE */
	const char *variables; /* that hold more options */
	bool bundles;	       /* as with getopt: -ab is -a -b, and -- ends the options */
	bool one_dash;	       /* --name is -name */
};

struct word {
	const char *option;   /* NULL for an input */
	const char *value;    /* may be NULL for an option */
	const char *texts[2]; /* as it was written; empty it to drop the word */
};

struct words {
	struct list list;	/* of struct word */
	const char *unreadable; /* an option file whose words are missing here */
};

/* `argv` begins with the program's name. */
struct words words_read(const struct syntax *syntax, const struct list *argv);
/* The last option that matches `options`, with a value that matches `values` unless that is NULL.
 * Both are for text_matches. */
struct word *words_find(const struct words *words, const char *options, const char *values);
/* The value of the last such option, or NULL. */
const char *words_value(const struct words *words, const char *options);
/* The struct word of each input that matches `patterns`. */
struct list words_inputs(const struct words *words, const char *patterns);
void word_set_value(struct word *word, const char *value);
/* Adds the words to `argv` as they now stand, with no option file. */
void words_write(const struct words *words, struct list *argv);
