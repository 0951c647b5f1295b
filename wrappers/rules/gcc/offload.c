/* From gcc 13 on, Debian's native compiler can offload OpenMP and OpenACC to a GPU, and its cross
 * compiler cannot. The native one then writes more into objects, passes other options on and links
 * other start files, even where no compiler for a GPU is installed. */
#include "wrappers/rules/gcc/gcc.h"

#define CONFIGURED "--enable-offload-targets"
#define DEFAULTED "--enable-offload-defaulted"
#define OFFLOADS "only the native build can offload to a GPU"
#define PARALLEL "-fopenmp|-fopenacc|-foffload*"

enum { LACKS_OFFLOADING = 1 };

static bool can_offload(const struct elf_file *program)
{
	return elf_file_find(program, CONFIGURED, strlen(CONFIGURED), 0);
}

void offload_compare(struct adaptation *work)
{
	if (can_offload(&work->foreign) != can_offload(&work->twin))
		work->traits |= LACKS_OFFLOADING;
}

static bool differs(const struct job *job)
{
	return job->traits & LACKS_OFFLOADING;
}

/* The driver tells lto-wrapper of its GPUs, in case it meets an object for one. */
const char *offload_targets(const struct elf_file *driver)
{
	const char *text = elf_file_text(
		driver, elf_file_find(driver, CONFIGURED "=", strlen(CONFIGURED "="), 0));
	struct list names = {0};

	if (!text || !elf_file_find(driver, DEFAULTED, strlen(DEFAULTED), 0))
		return NULL;
	LIST_EACH (const char, target, text_split(text_before(strchr(text, '=') + 1, " "), ","))
		list_add(&names, text_before(target, "="));
	return text_join(&names, ":");
}

void offload_name_targets(struct job *job)
{
	if (!differs(job) || !job->fact || !*job->fact)
		return;
	setenv("OFFLOAD_TARGET_NAMES", job->fact, 1);
	setenv("OFFLOAD_TARGET_DEFAULT", "1", 1);
}

/* It tells the compiler of -lm and -lgfortran, which debug information records. In a link, g++ and
 * gfortran add those by themselves. */
const char *offload_against_driver(const struct job *job)
{
	const struct words *words = &job->words;
	bool may_link =
		!words_find(words, "-c|-S|-E|-M|-MM|-fsyntax-only", NULL) &&
		!words_find(words, "--version|-dumpversion|-dumpfullversion|-dumpmachine|-print-*",
			    NULL);
	bool links_alike = job->fact && *job->fact && text_matches(job->name, "*gcc-[0-9]*");

	if (differs(job) && ((may_link && !links_alike) ||
			     words_find(words, PARALLEL "|-lm|-lgfortran|-v|-###", NULL) ||
			     words_find(words, "-l", "m|gfortran")))
		return OFFLOADS;
	return NULL;
}

/* Only C and C++ have a preprocessor that shows all of the source. */
const char *offload_against_compiler(const struct job *job)
{
	const struct words *words = &job->words;
	bool can_look = text_matches(job->name, "cc1|cc1plus") &&
			!words_inputs(words, "-|/dev/*|/proc/*").count;

	if (differs(job) && (words_find(words, "-fopenacc|-foffload-abi", NULL) ||
			     (words_find(words, "-fopenmp", NULL) && !can_look)))
		return OFFLOADS;
	return NULL;
}

const char *offload_against_lto_wrapper(const struct job *job)
{
	(void)job;
	return getenv("OFFLOAD_TARGET_NAMES") ? OFFLOADS : NULL;
}

/* A directive is a line that begins "#pragma omp", or an attribute in the namespace omp. */
static bool names_device(const char *source)
{
	static const char *const attributes[] = {
		"omp::", "omp ::", "omp__::", "omp__ ::", "using omp", "using __omp"};

	for (const char *at = source; (at = strstr(at, "pragma omp")); at++)
		if (text_matches(text_before(at, "\n"), "*target*|*variant*|*requires*"))
			return true;
	TABLE_EACH (attribute, attributes)
		if (strstr(source, *attribute))
			return true;
	return false;
}

bool offload_is_in_source(const struct job *job)
{
	if (!differs(job) || !words_find(&job->words, "-fopenmp", NULL))
		return false;

	const char *folder = folder_make_temporary("crossbox-"), *source = NULL;
	struct job probe = *job;

	if (!folder)
		return true;
	probe.log = NULL;
	probe.is_edited = probe.is_silent = true;
	probe.words.list = (struct list){0};
	LIST_EACH (const struct word, word, job->words.list)
		if (!word->option || !text_matches(word->option, "-o|-M*|-v|-version|-fdeps-*"))
			list_add(&probe.words.list, word);
	probe.last = LIST_OF("-E", "-o", path_join(folder, "source"));
	if (job_run(&probe, NULL, IGNORED) == 0)
		source = job_read_output(job, path_join(folder, "source"));
	tree_remove(AT_FDCWD, folder, IGNORED);
	return !source || names_device(source);
}
