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
static struct list plugins_of(const struct job *job)
{
	struct list plugins = {0};

	LIST_EACH (const struct word, word, job->words.list)
		if (equal(word->option, "-plugin") && word->value)
			list_add(&plugins, word->value);
	if (plugins.count)
		return plugins;
	LIST_EACH (const char, folder,
		   LIST_OF(path_join(path_folder(path_absolute(job->path)), "../lib"),
			   format("%s/usr/lib/%s", job->sysroot, job->program.arch->triplet)))
		LIST_EACH (const char, name,
			   tree_names(AT_FDCWD, path_join(folder, "bfd-plugins"))) {
			const char *path = format("%s/bfd-plugins/%s", folder, name);

			if (!equal(name, "libdep.so") && path_exists(path))
				list_add(&plugins, path);
		}
	return plugins;
}

/* The shim knows of one plugin, by its name. */
static bool has_foreign_plugin(const struct job *job)
{
	const char *first = NULL, *first_twin = NULL;

	LIST_EACH (const char, plugin, plugins_of(job)) {
		const char *twin = job_plugin_twin(job, plugin);

		if (!twin ||
		    (first && !(equal(twin, first_twin) && equal(path_base(plugin), first))))
			return true;
		first = path_base(plugin);
		first_twin = twin;
	}
	return false;
}

static void offer_plugin(struct job *job)
{
	const char *plugin = list_argv((struct list[]){plugins_of(job)})[0];

	job->shim.plugin_twin = plugin ? job_plugin_twin(job, plugin) : NULL;
	job->shim.plugin = job->shim.plugin_twin ? path_base(plugin) : NULL;
}

static const char *against_plain_tool(const struct job *job)
{
	if (words_find(&job->words, "-help", NULL) && !answer_is_agreed(job, "--help"))
		return ASKED_HOW_BUILT;
	return words_find(&job->words, "-info|-target-help", NULL) ? ASKED_HOW_BUILT : NULL;
}

static const char *against_tool(const struct job *job)
{
	return has_foreign_plugin(job) ? LOADS_PLUGIN : against_plain_tool(job);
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

/* Below its sysroot, only the native build also searches the prefix that it lies in. */
static const char *against_conda_linker(const struct job *job)
{
	const char *sysroot = words_value(&job->words, "-sysroot");
	const char *prefix = path_folder(path_folder(job->entry->path));

	if (sysroot && path_exists(format("%s%s", sysroot, prefix)))
		return "only a native linker searches its own prefix in that sysroot";
	return against_linker(job);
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

static void adjust_linker(struct job *job)
{
	offer_plugin(job);
	pass_library_path(job);
	step_depends_on(job, EVENT_VARIABLE, "LD_LIBRARY_PATH");
}

/* The assembler's listing has the time. */
static const char *against_keeping_object(const struct job *job, unsigned *traits)
{
	*traits = 0;
	return words_find(&job->words, "-a*|-v|-ver*|-stat*", NULL) ? REPORTS_ON_ITSELF : NULL;
}

static const char *against_keeping_link(const struct job *job, unsigned *traits)
{
	if (words_find(&job->words, "-[vV]|-version|-verbose|-help|-stats", NULL))
		return REPORTS_ON_ITSELF;
	*traits = STEP_MAPS_FILES;
	return words_find(&job->words, "-build-id", "uuid") ? "its build id is random" : NULL;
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

#define LINKER                                                                                     \
	.syntax = &linker_syntax, .prepare = use_sysroot, .questions = "--verbose|-V|--help",      \
	.adjust_twin = adjust_linker, .against_cache = against_keeping_link,                       \
	.probes = linker_probes

const struct rule binutils_rules[] = {
	{"*-conda-*-ld|*-conda-*-ld.bfd", conda_copy_placeholder, LINKER,
	 .against_twin = against_conda_linker},
	{"ld.bfd|*-ld.bfd", LINKER, .against_twin = against_linker},
	{"*-gnu*-ar|*-gnu*-nm", .syntax = &tool_syntax, .questions = "--help",
	 .against_twin = against_tool, .adjust_twin = offer_plugin},
	{"*-gnu*-ranlib|*-gnu*-strip|*-gnu*-objcopy|*-gnu*-objdump", .syntax = &tool_syntax,
	 .against_twin = against_tool, .adjust_twin = offer_plugin},
	{"*-gnu*-as", .syntax = &tool_syntax, .against_twin = against_plain_tool,
	 .probes = assembler_probes, .against_cache = against_keeping_object},
	{"*-gnu*-readelf", .syntax = &tool_syntax, .against_twin = against_plain_tool},
	{0},
};
