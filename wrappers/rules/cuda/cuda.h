/* What the files of CUDA's family share. Each says at its top why it is needed. */
#pragma once

#include "wrappers/rules/cuda/tokens.h"
#include "wrappers/rules/family.h"

extern const struct probe nvcc_probes[], cudafe_probes[], cicc_probes[], ptxas_probes[],
	fatbinary_probes[], nvlink_probes[];

/* front_ends.c */
extern const struct syntax front_end_syntax;

void front_end_prepare(struct job *job);
void front_end_adjust_twin(struct job *job);
int front_end_run(struct job *job, struct error *err);
/* For a job whose source folds a memcmp of MEMCMP_MARK: where its twin calls that from. */
const char *front_end_find_memcmp(struct job *job);

/* What the probes find out about a pair. */
enum {
	SAME_VA_LIST = 1,   /* the x86_64 build of CUDA 11 has another type than the aarch64 one */
	SAME_STRUCTORS = 2, /* in 12.4, only the aarch64 cicc has them return `this` */
	SAME_VECTOR_MATH = 4,
};

/* The first is for any of the toolkit's compilers. */
const char *tool_against_cache(const struct job *job, unsigned *traits);
const char *front_end_against_cache(const struct job *job, unsigned *traits);

/* source.c */
struct source_verdict {
	const char *unsafe;   /* what in it is not known to be safe, or NULL */
	bool shows_va_list;   /* a use of va_list may show what type that is */
	bool reads_nans;      /* it names what can read the sign or the bits of a NaN */
	bool names_nan;	      /* outside the toolchain's headers */
	bool has_vector_math; /* glibc's declarations of it */
};

struct source_verdict source_judge(const char *source);

/* literals.c. The digits are those of a long double. */
enum { CUDAFE_DIGITS = 34, CICC_DIGITS = 35 };

/* Whether both builds are known to accept this number, and to give it the same value. */
bool literal_is_safe(const struct token *number);
/* Copies what the x86_64 build wrote, with the literals as the aarch64 build spells them. False if
 * one of them has no known spelling. */
bool literals_respell(const char *source, int digits, FILE *to);

/* quad.c. Each function reads an unsigned decimal literal as the nearest binary128. It cannot if
 * the literal lies far outside the range. */
enum { QUAD_TEXT_SIZE = 64 };

/* Writes it as "%.*Lg" does, with at most 35 digits. False if it cannot be read, or has more digits
 * than a binary128 needs. */
bool quad_print(const char *literal, int precision, char text[QUAD_TEXT_SIZE]);
/* Whether it can be read, and is neither zero nor infinite. */
bool quad_is_in_range(const char *literal);
/* False only if it has more bits than a point half-way between two doubles or two floats. */
bool quad_may_be_tie(const char *literal);

/* nans.c */
/* Whether this word names a function that can read the sign or the bits of a NaN, or is ceil. */
bool nans_is_reader(const struct token *word);
/* A copy in which such a function ends the twin if it is folded for a NaN, and ceil for a number
 * beyond a long. NULL if it is plain that none is ever folded. */
const char *nans_watch_readers(const char *source);
/* A copy in which each NaN that the source names is a large number. A NaN in that copy's device
 * code is one that the front end has made, and a conversion to an integer ends the twin. */
const char *nans_replace_named(const char *source);
/* Whether the C code that cicc's front end wrote has a NaN, or a cast that may have met one. */
bool nans_may_be_in(const char *code);

/* scopes.c */
struct node {
	struct token token;
	const struct node *opening; /* of the brackets that it is in or closes; else the start */
};

/* The first of the tokens outside the toolchain's headers. Empty ones lie before and after them. */
const struct node *scopes_read(const char *source);
/* Finds the last argument of the call that begins with this name. False for what is no call. */
bool scopes_find_operand(const struct node *name, const struct node **first,
			 const struct node **end);
/* Whether it reads a variable whatever way it takes, in no function that can run at compile time.
 */
bool scopes_is_never_constant(const struct node *first, const struct node *end);

/* casts.c */
/* Whether the code that a front end wrote casts a constant that may be a NaN to a type that
 * may be unsigned. In C++ a lone infinity is not counted: there it is mostly half(-INFINITY). */
bool casts_floating_constant(const char *code, bool counts_infinity);

/* lowered.c */
/* What in the device's C code is otherwise on Arm, or NULL. */
const char *lowered_against_twin(const char *code);
/* Whether C code or PTX names a constructor or a destructor. */
bool lowered_has_structors(const char *code);
/* Whether it has a class with virtual functions, and whether it does more than lay one out. */
bool lowered_has_virtuals(const char *code);
bool lowered_uses_virtuals(const char *code);
