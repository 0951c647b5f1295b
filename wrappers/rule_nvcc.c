/* nvcc. It puts its process id in the names of its intermediate files, and those names reach
 * the object; told to keep the files, it names them after the source instead. So it keeps them,
 * in a scratch folder that we remove. */
#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrappers/rules.h"

#define SOURCES "[!-]*.cu|[!-]*.c|[!-]*.cc|[!-]*.cpp|[!-]*.cxx|[!-]*.ptx|?.cu"

/* nvcc's form of @FILE is an option, and it reads two variables too. */
static struct job with_all_options(const struct job *job)
{
	static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
	struct job whole = *job;

	whole.argv = (struct list){0};
	for (size_t i = 0; i < job->argv.count; i++) {
		bool is_file = i && text_matches(job->argv.items[i - 1], "--options-file|-optf");

		list_add(&whole.argv,
			 is_file ? format("@%s", (char *)job->argv.items[i]) : job->argv.items[i]);
	}
	TABLE_EACH (variable, variables) {
		struct list words = text_split(getenv(*variable) ? getenv(*variable) : "", " ");

		list_append(&whole.argv, &words);
	}
	return whole;
}

/* Kept files are named after the source's stem, so two sources with one stem would collide. */
static bool has_one_stem_twice(const struct list *words)
{
	struct list stems = {0};

	LIST_EACH (const char, word, words) {
		if (!text_matches(word, SOURCES))
			continue;

		const char *name = path_base(word);
		const char *stem = text_copy(name, (size_t)(strrchr(name, '.') - name));

		if (text_in(&stems, stem))
			return true;
		list_add(&stems, stem);
	}
	return false;
}

/* A file without an external symbol gets a module id from the clock, unless there is a seed.
 * One file may be compiled into one program twice, so its output and macros count too. */
static const char *seed_option(const struct list *words)
{
	uint64_t seed = 0;

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		if (text_matches(word, "-D*|" SOURCES) ||
		    (i && text_matches(words->items[i - 1], "-o|-D")))
			seed = seed * 31 + quick_hash(word, strlen(word));
	}
	return format("--frandom-seed=%u", (unsigned)(seed >> 33) | 1);
}

static bool takes_seed(const struct job *job)
{
	const char *version = job->entry ? job_text(job, job->entry->version) : NULL;

	return version && strtoul(version, NULL, 10) >= 13;
}

static int prepare(struct job *job, struct error *err)
{
	struct job whole = with_all_options(job);
	struct list words = job_words(&whole), added = {0};

	if (job_find_word(&whole, "-arch=native|--gpu-architecture=native") ||
	    (job_find_word(&whole, "-arch|--gpu-architecture") && text_in(&words, "native")))
		notice("-arch=native asks this machine's GPU, and a box sees none\n"
		       "name the GPUs that the program is for, as in -arch=sm_90, or use -arch=all-major");
	if (!words.count ||
	    job_find_word(&whole, "--version|-V|--help|-h|--list-gpu-*|-arch-ls|-code-ls"))
		return 0;
	if (takes_seed(job) && !job_find_word(&whole, "*-frandom-seed*"))
		list_add(&added, seed_option(&words));
	if (!has_one_stem_twice(&words) &&
	    !job_find_word(&whole,
			   "-keep*|--keep|--keep-dir*|-save-temps|--save-temps|-dryrun|"
			   "--dryrun|-objtemp|--objdir-as-tempdir|-clean|--clean-targets")) {
		job->scratch = folder_make_temporary("nvcc-");
		if (!job->scratch) {
			error_set(err, errno, "cannot make a folder for nvcc's intermediate files");
			return advise(err, "set TMPDIR to a folder that can be written");
		}
		LIST_ADD(&added, "--keep", "--keep-dir", job->scratch, "-Xcompiler",
			 format("-fdebug-prefix-map=%s=/tmp", job->scratch));
	}
	job_prepend(job, &added);
	return 0;
}

static const char *against_twin(const struct job *job)
{
	struct job whole = with_all_options(job);

	if (job_find_word(&whole, "-V|--version|-h|--help"))
		return "it is asked how it was built";
	if (job_find_word(&whole, "-v|--verbose|-dryrun|--dryrun"))
		return "it is asked to show its commands, and the twin's have one option more";
	return NULL;
}

static const char *against_nvlink(const struct job *job)
{
	return job_find_word(job, "-dlto|--dlto|-lto|--lto|--link-time-opt")
		       ? "it loads libnvvm, which is built for the target"
		       : NULL;
}

const struct rule rule_nvlink = {.names = "nvlink", .against_twin = against_nvlink};

const struct rule rule_nvcc = {.names = "nvcc", .prepare = prepare, .against_twin = against_twin};
