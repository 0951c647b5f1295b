/* The linker and the other binutils. */

#include "wrappers/rules/family.h"

static const struct syntax tool_syntax = {.separate = "-plugin -o", .file = "@", .one_dash = true};
static const struct syntax linker_syntax = {
	.separate = "-plugin -plugin-opt -o -L -l -m -z -e -h -T -u -soname -rpath -rpath-link "
		    "-Map -dynamic-linker -version-script -sysroot",
	.joined = "-R",
	.file = "@",
	.one_dash = true,
};

/* Unless one is named, they try each plugin in these folders, and pass over in silence one that
 * does not load. libdep.so reads no object. */
static bool finds_foreign_plugin(const struct job *job)
{
	const char *const folders[] = {
		path_join(path_folder(path_absolute(job->path)), "../lib"),
		format("%s/usr/lib/%s", job->sysroot, job->program.arch->triplet),
	};
	bool is_found = false;

	TABLE_EACH (folder, folders)
		LIST_EACH (const char, name,
			   tree_names(AT_FDCWD, path_join(*folder, "bfd-plugins"))) {
			const char *path = format("%s/bfd-plugins/%s", *folder, name);

			if (!equal(name, "libdep.so") && path_exists(path))
				is_found |= !job_has_plugin(job, path);
		}
	return is_found;
}

static const char *against_plain_tool(const struct job *job)
{
	if (words_find(&job->words, "-help", NULL) && !answer_is_agreed(job, "--help"))
		return ASKED_HOW_BUILT;
	return words_find(&job->words, "-info|-target-help", NULL) ? ASKED_HOW_BUILT : NULL;
}

static const char *against_tool(const struct job *job)
{
	LIST_EACH (const struct word, word, job->words.list)
		if (equal(word->option, "-plugin") && word->value &&
		    !job_has_plugin(job, word->value))
			return LOADS_PLUGIN;
	if (!words_find(&job->words, "-plugin", NULL) && finds_foreign_plugin(job))
		return LOADS_PLUGIN;
	return against_plain_tool(job);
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
	if (words_find(&job->words, "-V", NULL) && !answer_is_agreed(job, "-V"))
		return ASKED_HOW_BUILT;
	/* In a link it lists each file that it tries, and a native linker tries more. */
	if (words_find(&job->words, "-verbose", NULL) &&
	    (job->words.list.count > 1 || !answer_is_agreed(job, "--verbose")))
		return ASKED_HOW_BUILT;
	return against_tool(job);
}

static bool is_run_path(const struct word *word)
{
	struct stat status;

	/* -R with a file is --just-symbols. */
	if (word->value && equal(word->option, "-R"))
		return stat(word->value, &status) < 0 || S_ISDIR(status.st_mode);
	return word->value && equal(word->option, "-rpath");
}

/* For the libraries that libraries need, a native linker looks in the folders of -rpath-link, then
 * in those of -rpath, then in LD_LIBRARY_PATH. A cross linker leaves out the last. */
static void pass_library_path(struct job *job)
{
	const char *library_path = getenv("LD_LIBRARY_PATH"),
		   *sysroot = words_value(&job->words, "-sysroot");

	if (!library_path || !*library_path || !job->words.list.count)
		return;
	if (!sysroot)
		sysroot = job->sysroot;
	LIST_EACH (const struct word, word, job->words.list) {
		if (!is_run_path(word))
			continue;

		const char *folders =
			text_replace(format(":%s", word->value), ":/", format(":%s/", sysroot));

		LIST_ADD(&job->last, "-rpath-link", folders + 1);
	}
	LIST_ADD(&job->last, "-rpath-link", library_path);
}

#define FROM_DATA "-b binary data -b elf64-littleaarch64 "

static const struct probe linker_probes[] = {
	{.name = "LD_LIBRARY_PATH",
	 "-shared " FROM_DATA "-soname liba.so -o liba.so\n"
	 "-shared " FROM_DATA "liba.so -o libb.so\n"
	 "LD_LIBRARY_PATH=. -e 0 " FROM_DATA "libb.so -o program",
	 "data",
	 "\xff"},
	{0},
};

static const struct probe assembler_probes[] = {
	{.name = "constants",
	 "a.s -o a.o",
	 "a.s",
	 "fmov d0, #0.5\n.float 0.1, 1e-45\n.double 0.7\n.byte '\xe9\n.quad -7 / 2\n"},
	{0},
};

const struct rule binutils_rules[] = {
	{"ld.bfd|*-ld.bfd", .syntax = &linker_syntax, .prepare = use_sysroot,
	 .questions = "--verbose|-V|--help", .against_twin = against_linker,
	 .adjust_twin = pass_library_path, .probes = linker_probes},
	{"*-gnu*-ar|*-gnu*-nm", .syntax = &tool_syntax, .questions = "--help",
	 .against_twin = against_tool},
	{"*-gnu*-ranlib|*-gnu*-strip|*-gnu*-objcopy|*-gnu*-objdump", .syntax = &tool_syntax,
	 .against_twin = against_tool},
	{"*-gnu*-as", .syntax = &tool_syntax, .against_twin = against_plain_tool,
	 .probes = assembler_probes},
	{"*-gnu*-readelf", .syntax = &tool_syntax, .against_twin = against_plain_tool},
	{0},
};
