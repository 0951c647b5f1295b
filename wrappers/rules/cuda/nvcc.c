/* nvcc, and the rules of the programs that it runs. */
#include "wrappers/rules/cuda/cuda.h"

#define SHOWS_COMMANDS "-v|-dryrun"

/* Of the options with a value, those whose value could be taken for an option or a source. */
static const struct syntax nvcc_syntax = {
	.separate =
		"-o -optf -arch -include -isystem -I -L -U -MF -MT -x -odir -ccbin -keep-dir "
		"-run-args -Xcompiler -Xlinker -Xarchive -Xptxas -Xnvlink -Xcicc -Xcudafe -Xfatbin",
	.joined = "-D",
	.aliases = "-output-file=-o -options-file=-optf -gpu-architecture=-arch -verbose=-v "
		   "-pre-include=-include -compiler-options=-Xcompiler -linker-options=-Xlinker "
		   "-archive-options=-Xarchive -ptxas-options=-Xptxas -nvlink-options=-Xnvlink "
		   "-version=-V -help=-h",
	.file = "-optf",
	.variables = "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS",
	.one_dash = true,
};

/* The first free name, so that messages which name an intermediate file repeat too. */
static const char *make_private_folder(void)
{
	const char *parent = getenv("TMPDIR");

	for (unsigned number = 0;; number++) {
		const char *folder = format("%s/" PRIVATE_TMPDIR "%u",
					    parent && *parent ? parent : "/tmp", number);

		if (mkdir(folder, 0700) == 0)
			return folder;
		if (errno != EEXIST)
			return NULL;
	}
}

/* nvcc names its intermediate files after its process id, and one of those names reaches the
 * object. With a fixed id the object repeats, and in a folder of its own no two runs collide. */
static int run_with_fixed_pid(struct job *job, const char *folder, struct error *err)
{
	const char *outer = getenv("TMPDIR");

	setenv(OUTER_TMPDIR, outer ? format("TMPDIR=%s", outer) : "", 1);
	setenv("TMPDIR", folder, 1);
	job->has_fixed_pid = true;

	int status = job_run(job, NULL, err);

	tree_remove(AT_FDCWD, folder, IGNORED);
	if (status < 0)
		return -1;
	process_end_as(status);
}

static int run_nvcc(struct job *job, struct error *err)
{
	struct list command = LIST_OF(path_absolute("."));

	if (words_find(&job->words, "-arch", "native") && !job->settings->has_gpu)
		notice("-arch=native asks this machine's GPU, and a box sees none\n"
		       "name the GPUs that the program is for, as in -arch=sm_90, or use -arch=all-major");
	words_write(&job->words, &command);

	const char *text = text_join(&command, "\n");

	setenv(COMMAND_VARIABLE, format("%llx", (unsigned long long)hash_of(text, strlen(text))),
	       1);

	/* The caller runs the commands of -dryrun later, and -objtemp's files lie in no folder of
	 * ours. */
	bool is_shared = words_find(&job->words, "-dryrun|-objtemp|-objdir-as-tempdir", NULL);
	const char *folder = is_shared ? NULL : make_private_folder();

	return folder ? run_with_fixed_pid(job, folder, err) : job_exec(job, err);
}

static const char *against_nvcc(const struct job *job)
{
	if (words_find(&job->words, "-V|-h", NULL))
		return answer_is_known(job) ? NULL : ASKED_HOW_BUILT;
	if (words_find(&job->words, SHOWS_COMMANDS, NULL) &&
	    (isatty(STDERR_FILENO) || words_find(&job->words, "-run", NULL)))
		return "it is asked to show its commands, and the twin's have one option more";
	return NULL;
}

/* The twin tells its front ends that they compile for another machine. */
static const char *mend_commands(const struct job *job, const char *text)
{
	struct list lines = {0};

	(void)job;
	for (const char *end; *text; text = end) {
		end = strchr(text, '\n') ? strchr(text, '\n') + 1 : strchr(text, '\0');

		const char *line = text_copy(text, (size_t)(end - text));

		list_add(&lines, after_prefix(line, "#$ ")
					 ? text_replace(line, " --arm_cross_compiler", "")
					 : line);
	}
	return text_join(&lines, "");
}

/* Each build names its own day. */
static const char *against_version(const struct job *job)
{
	return words_find(&job->words, "-V", NULL) && !answer_is_known(job)
		       ? ASKED_HOW_BUILT
		       : job_against_review(job);
}

static const char *against_nvlink(const struct job *job)
{
	if (words_find(&job->words, "-dlto|-lto|-link-time-opt", NULL))
		return "it loads libnvvm, which is built for the target";
	return against_version(job);
}

#define FRONT_END                                                                                  \
	.syntax = &front_end_syntax, .prepare = front_end_prepare,                                 \
	.against_twin = job_against_review, .adjust_twin = front_end_adjust_twin,                  \
	.against_cache = front_end_against_cache, .has_large_heap = true, .run = front_end_run,    \
	.may_fail_alone = true

const struct rule cuda_rules[] = {
	{"nvcc", .syntax = &nvcc_syntax, .questions = "--version|--help",
	 .against_twin = against_nvcc, .mend_messages = mend_commands,
	 .telling_options = SHOWS_COMMANDS, .run = run_nvcc, .probes = nvcc_probes},
	{"fatbinary", .syntax = &nvcc_syntax, .questions = "--version",
	 .against_twin = against_version, .probes = fatbinary_probes},
	{"nvlink", .syntax = &nvcc_syntax, .questions = "--version", .against_twin = against_nvlink,
	 .run = run_without_reviewer, .probes = nvlink_probes},
	{"ptxas", .syntax = &nvcc_syntax, .questions = "--version", .against_twin = against_version,
	 .run = run_without_reviewer, .probes = ptxas_probes, .against_cache = tool_against_cache,
	 .has_large_heap = true},
	{"cudafe++", FRONT_END, .probes = cudafe_probes},
	{"cicc", FRONT_END, .probes = cicc_probes},
	{0},
};

const char *family_stamp(const char *path)
{
	const char *stamp = stamp_in(path, "Cuda compilation tools, release ", "*");

	return stamp ? text_before(stamp, "\n") : NULL;
}
