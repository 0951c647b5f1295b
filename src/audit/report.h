/* What audit has to say about one of the files it was given. */
#pragma once

#include "base/base.h"

enum problem {
	PROBLEM_DAMAGED,
	PROBLEM_ARCHITECTURE,
	PROBLEM_LIBC,
	PROBLEM_LIBRARY,
	PROBLEM_VERSION,
	PROBLEM_SYMBOL,
	PROBLEM_STUB,
	PROBLEM_PAGE_SIZE,
	PROBLEM_TAG,
	PROBLEM_POLICY,
	/* From here on they are warnings: the file loads all the same. */
	PROBLEM_RUN_PATH,
	PROBLEM_UNCHECKED,
	PROBLEM_TOOLKIT,
};

struct finding {
	enum problem problem;
	const char *member; /* the part of the file, or the library, at fault; or NULL */
	const char *text;
};

enum family { FAMILY_GLIBC, FAMILY_GLIBCXX, FAMILY_CXXABI, FAMILY_COUNT };

struct report {
	const char *path;
	const char *kind;		  /* program, library, object, archive or wheel */
	struct list binaries;		  /* of struct binary: the file itself, or its members */
	struct list findings;		  /* of struct finding */
	const char *newest[FAMILY_COUNT]; /* "2.34", or NULL */
	struct list architectures, libraries, gpu; /* sets of strings */
};

/* Adds a finding, unless the report has it already. */
void report_add(struct report *report, enum problem problem, const char *member, const char *text);
bool report_loads(const struct report *report);
bool problem_is_error(enum problem problem);
extern const char *const problem_names[], *const family_names[FAMILY_COUNT];

/* Raises `newest` for a symbol version such as GLIBC_2.34; ignores those of other families. */
void family_raise(const char *newest[FAMILY_COUNT], const char *version);

/* Adds a string to a list that is kept in version order and has no repeats. */
void set_add(struct list *set, const char *text);
