/* nvcc, and the rules of the programs that it runs. */
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/tree.h"
#include "wrappers/rules/cuda/front_ends.h"
#include "wrappers/rules/family.h"

#define SOURCES "*.cu|*.c|*.cc|*.cpp|*.cxx|*.ptx"

/* Of the options with a value, those whose value could be taken for an option or a source. */
static const struct syntax nvcc_syntax = {
	.separate = "-o -optf -arch -include -isystem -I -L -U -MF -MT -x -odir -ccbin -keep-dir "
		    "-run-args -Xcompiler -Xlinker -Xarchive -Xptxas -Xnvlink -Xcicc -Xcudafe "
		    "-Xfatbin -frandom-seed",
	.joined = "-D",
	.aliases = "-output-file=-o -options-file=-optf -gpu-architecture=-arch -verbose=-v "
		   "-pre-include=-include -compiler-options=-Xcompiler -linker-options=-Xlinker "
		   "-archive-options=-Xarchive -ptxas-options=-Xptxas -nvlink-options=-Xnvlink "
		   "-version=-V -help=-h -objdir-as-tempdir=-objtemp -clean-targets=-clean",
	.file = "-optf",
	.variables = "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS",
	.one_dash = true,
};

/* Kept files are named after the source's stem, so two sources with one stem would collide. */
static bool has_one_stem_twice(const struct words *words)
{
	struct list sources = words_inputs(words, SOURCES), stems = {0};

	LIST_EACH (const struct word, source, &sources) {
		const char *name = path_base(source->value);
		const char *stem = text_copy(name, (size_t)(strrchr(name, '.') - name));

		if (text_in(&stems, stem))
			return true;
		list_add(&stems, stem);
	}
	return false;
}

/* A file without an external symbol gets a module id from the clock, unless there is a seed.
 * One file may be compiled into one program twice, so its output and macros count too. */
static const char *seed_option(const struct words *words)
{
	uint64_t seed = 0;

	LIST_EACH (const struct word, word, &words->list) {
		const char *text = equal(word->option, "-o") ? word->value : word->texts[0];

		if (!word->value ||
		    !text_matches(word->option ? word->option : text, "-o|-D|" SOURCES))
			continue;
		seed = seed * 31 + quick_hash(text, strlen(text));
		if (equal(text, "-D"))
			seed = seed * 31 + quick_hash(word->value, strlen(word->value));
	}
	return format("--frandom-seed=%u", (unsigned)(seed >> 33) | 1);
}

/* nvcc puts its process id in the names of its intermediate files, and those names reach the
 * object; told to keep the files, it names them after the source instead. So it keeps them, in a
 * scratch folder that we remove. */
static int run_keeping(struct job *job, struct error *err)
{
	const char *scratch = folder_make_temporary("nvcc-");

	if (!scratch) {
		error_set(err, errno, "cannot make a folder for nvcc's intermediate files");
		return advise(err, "set TMPDIR to a folder that can be written");
	}
	LIST_ADD(&job->first, "--keep", "--keep-dir", scratch, "-Xcompiler",
		 format("-fdebug-prefix-map=%s=/tmp", scratch));

	int status = job_run(job, NULL, err);

	if (status < 0)
		return -1;
	if (tree_remove(AT_FDCWD, scratch, err) < 0)
		error_report(err);
	process_end_as(status);
}

static int run_nvcc(struct job *job, struct error *err)
{
	const struct words *words = &job->words;

	if (words_find(words, "-arch", "native"))
		notice("-arch=native asks this machine's GPU, and a box sees none\n"
		       "name the GPUs that the program is for, as in -arch=sm_90, or use -arch=all-major");
	if (!words->list.count || words_find(words, "-V|-h|-list-gpu-*|-arch-ls|-code-ls", NULL))
		return job_exec(job, err);
	if (cuda_takes_seed(job) && !words_find(words, "-frandom-seed", NULL))
		list_add(&job->first, seed_option(words));
	if (has_one_stem_twice(words) ||
	    words_find(words, "-keep|-keep-dir|-save-temps|-dryrun|-objtemp|-clean", NULL))
		return job_exec(job, err);
	return run_keeping(job, err);
}

static const char *against_nvcc(const struct job *job)
{
	if (words_find(&job->words, "-V|-h", NULL))
		return ASKED_HOW_BUILT;
	if (words_find(&job->words, "-v|-dryrun", NULL))
		return "it is asked to show its commands, and the twin's have one option more";
	return NULL;
}

static const char *against_nvlink(const struct job *job)
{
	if (words_find(&job->words, "-dlto|-lto|-link-time-opt", NULL))
		return "it loads libnvvm, which is built for the target";
	return NULL;
}

#define FRONT_END                                                                                  \
	.syntax = &front_end_syntax, .prepare = front_end_prepare,                                 \
	.adjust_twin = front_end_adjust_twin

static const struct rule rules[] = {
	{"nvcc", .syntax = &nvcc_syntax, .against_twin = against_nvcc, .run = run_nvcc},
	{"nvlink", .syntax = &nvcc_syntax, .against_twin = against_nvlink},
	{"cudafe++", FRONT_END, .run = cudafe_run},
	{"cicc", FRONT_END, .run = cicc_run},
	{0},
};

const struct family cuda_family = {.rules = rules};
