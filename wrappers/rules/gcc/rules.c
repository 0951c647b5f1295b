/* gcc's driver, its compilers proper and collect2. */
#include "wrappers/rules/gcc/gcc.h"
#include "wrappers/rules/gcc/precompiled.h"

/* With these, the working folder may reach an output in another form than its name. */
#define USES_FOLDER                                                                                \
	"-g*|-f*profil*|-f*coverage*|-fbranch-prob*|-flto*|-fsave-opt*|-fopen*|-fdiagnostics-format*"
#define FOLD_CONST_CALL "_Z15fold_const_call11combined_fnP9tree_nodeS1_S1_S1_"

/* The driver builds this path from constants in its code, which a twin keeps. */
static const char *added_specs(const struct job *job, const char *folder)
{
	const char *text = file_read_text(
		format("/usr/lib/%s/%s/specs", folder, job->program.arch->triplet), 1 << 20);

	return text ? text : "";
}

static const char *against_driver(const struct job *job)
{
	const char *specs = added_specs(job, "gcc");

	if (!equal(specs, added_specs(job, "gcc-cross")) ||
	    (*specs && words_find(&job->words, "-v|--verbose|-###", NULL)))
		return "its twin looks for the file `specs` in /usr/lib/gcc-cross, not /usr/lib/gcc";
	if (driver_asks_processor(job))
		return ASKED_PROCESSOR;
	if (words_find(&job->words, "--help|--target-help|-dumpspecs|*-print-sysroot*", NULL))
		return answer_is_known(job) ? NULL : ASKED_HOW_BUILT;
	return offload_against_driver(job);
}

static bool renumber_sections(struct job *job, pid_t pid)
{
	const char *output = words_value(&job->words, "-o"),
		   *base = words_value(&job->words, "-dumpbase");
	const char *folder = words_value(&job->words, "-dumpdir");
	const char *salt =
		format("%s/%s%s", path_absolute("."), folder ? folder : "", base ? base : "");

	(void)pid;
	step_depends_on(job, EVENT_FOLDER, "");
	if (equal(output, "-"))
		output = fd_path(STDOUT_FILENO);

	const char *assembly = job_read_output(job, output);
	const char *renumbered = assembly ? lto_renumber(assembly, salt) : NULL;

	if (renumbered)
		job_write_output(job, output, renumbered);
	return true;
}

static bool finish_image(struct job *job, pid_t pid)
{
	(void)pid;
	if (job->how == HOW_TWIN)
		precompiled_add_recipe(job);
	return true;
}

/* -fmodule-mapper=<> has it ask the build system for each module, over its standard streams. */
static bool talks_to_module_mapper(const struct job *job)
{
	return words_find(&job->words, "-fmodule-mapper", "<*");
}

static bool numbers_at_random(const struct words *words)
{
	return (words_find(words, "-flto", NULL) || words_find(words, "-flinker-output", "rel")) &&
	       !words_find(words, "-frandom-seed", NULL);
}

static int run_compiler(struct job *job, struct error *err)
{
	const struct words *words = &job->words;

	/* The preprocessor folds no call, and reads a precompiled header only if told to. */
	if (words_find(words, "-E", NULL))
		return words_find(words, "-fpch-preprocess", NULL)
			       ? job_run_reviewed(job, NULL, err)
			       : job_exec(job, err);
	if (talks_to_module_mapper(job))
		return job_exec(job, err);
	if (job->how == HOW_TWIN && offload_is_in_source(job))
		job_give_to_qemu(job, "its source may offload to a GPU");
	job->lists_inputs = precompiled_output(job);
	if (precompiled_output(job))
		return job_run_reviewed(job, finish_image, err);
	return job_run_reviewed(job, numbers_at_random(words) ? renumber_sections : NULL, err);
}

static const char *against_compiler(const struct job *job)
{
	const struct words *words = &job->words;

	if (words_find(words, "-fplugin", NULL))
		return LOADS_PLUGIN;
	if (precompiled_output(job) && words_inputs(words, "-|/dev/*|/proc/*").count)
		return "a precompiled header from its standard input could not be made again";
	if (words_find(words, "-f*-charset", "[!Uu]*|?[!Tt]*|*[!8]"))
		return "it converts text with the target's iconv modules";
	if (words_find(words, "-fno-canonical-system-headers", NULL))
		return "only Debian's native build then still shortens the paths of C++ headers";
	if (words_find(words, "--help|--target-help", NULL))
		return ASKED_HOW_BUILT;
	if (words_find(words, VERBOSE, NULL) &&
	    (equal(job->name, "lto1") || words_inputs(words, "*").count != 1))
		return ASKED_HOW_BUILT;
	if (talks_to_module_mapper(job))
		return "what it asks its module mapper could not be asked a second time";
	return offload_against_compiler(job) ? offload_against_compiler(job)
					     : job_against_review(job);
}

static const char *against_caching(const struct job *job, unsigned *traits)
{
	const struct words *words = &job->words;

	if (words_find(words, VERBOSE "|-f*-report*|-fdump-*|-Q", NULL) ||
	    !words_find(words, "-quiet", NULL))
		return REPORTS_ON_ITSELF;
	if (words_find(words, "-fmodule*", NULL))
		return "it uses C++ modules";
	if (words_find(words, "-E", NULL))
		*traits = STEP_WRITES_TEXT | STEP_ANY_NUMBER;
	if (numbers_at_random(words))
		*traits |= STEP_ANY_SEED;
	/* Elsewhere the variants of one source would push each other out of their key's slots. */
	if (getenv(COMMAND_VARIABLE))
		*traits |= STEP_ANY_SEARCH;
	if (words_inputs(words, "/*.cudafe1.cpp").count && !words_find(words, USES_FOLDER, NULL))
		*traits |= STEP_ANY_FOLDER;
	return NULL;
}

/* On PATH, a cross collect2 looks for TRIPLET-ld. In COMPILER_PATH it looks for plain ld. */
static void offer_plain_linker(struct job *job)
{
	const char *choice = words_value(&job->words, "-fuse-ld"),
		   *folders = getenv("COMPILER_PATH");
	const char *linker = path_search(choice ? format("ld.%s", choice) : "ld", getenv("PATH"));

	if (linker)
		setenv("COMPILER_PATH",
		       format("%s%s%s/", folders ? folders : "", folders ? ":" : "",
			      path_folder(linker)),
		       1);
}

#define DRIVER                                                                                     \
	.syntax = &driver_syntax, .prepare = driver_prepare, .adjust_twin = offload_name_targets,  \
	.against_twin = against_driver, .probes = driver_probes
#define COMPILER                                                                                   \
	.syntax = &compiler_syntax, .run = run_compiler, .against_twin = against_compiler,         \
	.adjust_twin = banner_emulate, .folding_function = FOLD_CONST_CALL, .has_large_heap = true
#define FRONT_END                                                                                  \
	COMPILER, .reads_precompiled = true, .adjust_emulated = precompiled_prepare_emulation,     \
		  .questions = ASK_BANNER, .mend_messages = banner_mend,                           \
		  .telling_options = VERBOSE, .against_cache = against_caching

const struct rule gcc_rules[] = {
	{"*-gcc-[0-9]*|*-g++-[0-9]*|*-cpp-[0-9]*|*-gfortran-[0-9]*", gcc_adapt_driver, DRIVER,
	 .questions = "-print-sysroot|-dumpspecs"},
	{"*-conda-*-gcc|*-conda-*-[gc]++|*-conda-*-cpp|*-conda-*-gfortran", gcc_adapt_conda_driver,
	 DRIVER, .questions = "-print-sysroot|-dumpspecs"},
	{"gcc|g++|cpp|gfortran|gcc-[0-9]*|g++-[0-9]*|*-gcc|*-g++", DRIVER},
	{"cc1|cc1plus", gcc_adapt_front_end, FRONT_END, .probes = c_probes},
	{"f951", gcc_adapt_front_end, FRONT_END, .probes = fortran_probes},
	{"lto1", gcc_adapt_compiler, COMPILER, .probes = lto_probes},
	{"lto-wrapper", .against_twin = offload_against_lto_wrapper, .probes = helper_probes},
	{"collect2", .syntax = &driver_syntax, .adjust_twin = offer_plain_linker,
	 .probes = helper_probes},
	{"*-gcc-ar-[0-9]*|*-gcc-nm-[0-9]*|*-gcc-ranlib-[0-9]*", gcc_adapt_archiver,
	 .probes = archiver_probes, .needs_root = true},
	{"liblto_plugin.so*", .is_plugin = true},
	{0},
};
