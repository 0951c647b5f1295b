/* The linker and the other binutils. */
#include <stdlib.h>

#include "base/text.h"
#include "wrappers/rules/family.h"

static const struct syntax tool_syntax = {.separate = "-plugin -o", .file = "@", .one_dash = true};
static const struct syntax linker_syntax = {
	.separate = "-plugin -plugin-opt -o -L -l -m -z -e -h -T -u -R -soname -rpath -rpath-link "
		    "-Map -dynamic-linker -version-script -sysroot",
	.file = "@",
	.one_dash = true,
};

static const char *against_tool(const struct job *job)
{
	LIST_EACH (const struct word, word, &job->words.list)
		if (equal(word->option, "-plugin") && word->value &&
		    !job_has_plugin(job, word->value))
			return LOADS_PLUGIN;
	return words_find(&job->words, "-help|-info|-target-help", NULL) ? ASKED_HOW_BUILT : NULL;
}

static void use_sysroot(struct job *job)
{
	if (*job->sysroot && !words_find(&job->words, "-sysroot", NULL))
		list_add(&job->first, format("--sysroot=%s", job->sysroot));
}

static const char *against_linker(const struct job *job)
{
	if (getenv("LD_RUN_PATH"))
		return "only a native linker reads LD_RUN_PATH";
	return words_find(&job->words, "-verbose|-V", NULL) ? ASKED_HOW_BUILT : against_tool(job);
}

/* Only a native linker looks in LD_LIBRARY_PATH for the libraries that libraries need. */
static void pass_library_path(struct job *job)
{
	const char *folders = getenv("LD_LIBRARY_PATH");

	if (folders && *folders && job->words.list.count)
		LIST_ADD(&job->last, "-rpath-link", folders);
}

static const struct rule rules[] = {
	{"ld.bfd|*-ld.bfd", .syntax = &linker_syntax, .prepare = use_sysroot,
	 .against_twin = against_linker, .adjust_twin = pass_library_path},
	{"*-gnu*-as|*-gnu*-ar|*-gnu*-ranlib|*-gnu*-nm|*-gnu*-strip|*-gnu*-objcopy|*-gnu*-objdump|"
	 "*-gnu*-readelf",
	 .syntax = &tool_syntax, .against_twin = against_tool},
	{0},
};

const struct family binutils_family = {.rules = rules};
