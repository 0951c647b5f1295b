/* Command lines, from tables: the one parser behind all of crossbox's programs. It says what is
 * wrong with a line, and each program words that in its own way. */
#pragma once

#include "base/base.h"

struct option_row;

/* Stores one value of an option in `field`. */
typedef int option_reader(const struct option_row *row, const char *value, void *field,
			  struct error *err);
option_reader option_read_text, option_read_list;

struct option_type {
	size_t value_count;
	option_reader *read;
	struct list (*candidates)(void); /* for completion; may be NULL */
};

extern const struct option_type option_flag;		   /* bool */
extern const struct option_type option_text;		   /* const char * */
extern const struct option_type option_list, option_pairs; /* struct list; a use adds one, or two */
extern const struct option_type option_number;		   /* int64_t, from 0 to UINT32_MAX - 1 */
extern const struct option_type option_size;		   /* uint64_t, in bytes; not 0 */
extern const struct option_type option_choice; /* an enum, in the order of the row's "a|b|c" */

struct option_row {
	const char *name; /* with its dashes; NULL ends a table */
	const struct option_type *type;
	size_t offset;	    /* of its field in the target */
	const char *values; /* as --help shows them */
	const char *help;   /* NULL hides the option */
};

struct option_parser {
	const struct option_row *const *tables; /* NULL ends them */
	bool takes_command;			/* options end at the first operand */
	bool dash_is_operand;			/* "-" alone is one, and not an unknown option */
	bool dashes_are_no_value; /* "--" ends the options even where a value is due */
	bool whole_words_only;	  /* "--name=value" and "--" are unknown options */
	/* As in Go: -it is -i -t, -eX is -e X, and a flag takes =true or =false. A row's `values`
	 * is its letter. */
	bool has_letters;
	bool takes_truth; /* only the last of those */

	/* The last option that was read: its whole word, the part before '=', and its row. */
	const char *word, *name;
	const struct option_row *row;
};

enum option_result {
	OPTIONS_BAD_VALUE = -1, /* the only one that sets `err` */
	OPTIONS_OK,
	OPTIONS_UNKNOWN,
	OPTIONS_SURPLUS_VALUE,
	OPTIONS_MISSING_VALUE,
};

/* NULL if there is none. */
const struct option_row *option_find(const struct option_row *const *tables, const char *name);
/* Stores the options of `argv` in `target`, and adds the other words to `operands`. */
enum option_result options_parse(struct option_parser *parser, char **argv, void *target,
				 struct list *operands, struct error *err);
