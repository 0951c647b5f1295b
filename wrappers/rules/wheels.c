/* SWIG and patchelf, which builds of wheels take from PyPI. */
#include "wrappers/rules/family.h"

static const struct syntax swig_syntax = {.file = "@", .one_dash = true};

/* The order of its hash tables follows from the sign of char, and a file's name is a key in them.
 */
static const char *against_swig(const struct job *job)
{
	if (words_find(&job->words, "-version|-pcreversion", NULL))
		return answer_is_known(job) ? NULL : ASKED_HOW_BUILT;
	if (!getenv("SWIG_LIB"))
		return "without SWIG_LIB, each build looks for its library where it was built";
	if (words_find(&job->words, "-debug-*|-dump*|-xml*", NULL))
		return "it prints the addresses of its own memory";
	LIST_EACH (const char, word, job->argv)
		for (const char *at = word; *at; at++)
			if ((unsigned char)*at > 127)
				return "the sign of char decides how it hashes a name beyond ASCII";
	return NULL;
}

static const struct probe swig_probes[] = {
	{.name = "the sign of char",
	 "SWIG_LIB=. -python -ignoremissing -E a.i",
	 "a.i",
	 "#if '\\377' < 0\nsigned\n#endif\n#define A \"\xc3\xa9\"\nA\n"},
	{0},
};

const struct rule wheels_rules[] = {
	{"swig", .syntax = &swig_syntax, .questions = "-version", .against_twin = against_swig,
	 .probes = swig_probes},
	{.names = "patchelf"},
	{0},
};
