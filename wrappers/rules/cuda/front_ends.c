#include "wrappers/rules/cuda/front_ends.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "wrappers/cache/step.h"
#include "wrappers/rules/cuda/casts.h"
#include "wrappers/rules/cuda/literals.h"
#include "wrappers/rules/cuda/x86.h"
#include "wrappers/rules/family.h"

#define C_FILE "--gen_c_file_name"
#define DEVICE_FILE "--gen_device_file_name"
#define STUB_FILE "--stub_file_name"

const struct syntax front_end_syntax = {
	.separate = "-o -arch --gen_c_file_name --gen_device_file_name --include_file_name "
		    "--module_id_file_name --orig_src_file_name --orig_src_path_name "
		    "--stub_file_name",
};

/* The x86_64 front ends parse for Arm only when told to, and the aarch64 ones always do. So the
 * option follows the front end that runs, whichever nvcc wrote the command. */
#define CROSS_OPTION "--arm_cross_compiler"

void front_end_prepare(struct job *job)
{
	job_drop_option(job, CROSS_OPTION);
}

void front_end_adjust_twin(struct job *job)
{
	/* nvcc gives this one exactly where a front end parses C++ for Arm. */
	if (words_find(&job->words, "--unsigned_wchar_t", NULL))
		list_add(&job->first, CROSS_OPTION);
}

const char *tool_against_cache(const struct job *job, unsigned *traits)
{
	*traits = STEP_ANY_TIME;
	if (words_find(&job->words, "*time*|*timing*", NULL))
		return REPORTS_ON_ITSELF;
	/* Debug information may hold names in any form, and holds the working folder. */
	if (!words_find(&job->words, "-g|-G|*debug*|*line-info*|*lineinfo*|*show-src*", NULL))
		*traits |= STEP_ANY_NUMBER | STEP_ANY_FOLDER;
	return NULL;
}

const char *front_end_against_cache(const struct job *job, unsigned *traits)
{
	const char *reason = tool_against_cache(job, traits);

	if (!words_find(&job->words, "--orig_src_file_name", "/*"))
		*traits &= ~(unsigned)STEP_ANY_FOLDER;
	*traits |= STEP_WRITES_TEXT;
	/* Two files with one module id do not link, so an id that holds a process's is not reused.
	 */
	if (!getenv(COMMAND_VARIABLE) || words_inputs(&job->words, "*.ii").count != 1)
		return "nvcc did not start it";
	return reason;
}

/* The module id of a file with no external symbol ends in a hash of the file's time, and in the
 * process id. All that counts is that no other compile gets the same. So we end it in a hash of the
 * preprocessed source and of nvcc's command, for a second run to read. */
static bool pin_module_id(struct job *job, pid_t pid)
{
	const char *file = words_value(&job->words, "--module_id_file_name");
	const char *id = job_read_output(file), *command = getenv(COMMAND_VARIABLE);
	struct list inputs = words_inputs(&job->words, "*.ii");

	if (!id || !command || !inputs.count || !has_suffix(id, format("_%d", pid)) ||
	    !words_find(&job->words, "--gen_module_id_file", NULL))
		return false;

	const char *source = job_read_output(((struct word *)inputs.items[0])->value);
	char *stem = format("%s", id);

	if (!source)
		return false;
	*strrchr(stem, '_') = '\0';
	if (text_matches(stem, "*_????????"))
		*strrchr(stem, '_') = '\0';
	/* Without namespaces, its line markers name the box's place. */
	if (*job->root)
		source = text_replace(source, job->root, "");

	step_depends_on(job, EVENT_VARIABLE, COMMAND_VARIABLE);

	uint64_t hash = quick_hash(source, strlen(source)) + quick_hash(command, strlen(command));

	job_write_output(job, file,
			 format("%s_%08x_%u", stem, (unsigned)(hash >> 32), (unsigned)hash));
	job_drop_option(job, "--gen_module_id_file");
	return true;
}

/* In the C and C++ files that a twin has written. False if that fails. */
static bool respell_literals(struct job *job)
{
	static const char *const options[] = {C_FILE, DEVICE_FILE, STUB_FILE};
	bool is_cicc = equal(job->name, "cicc");

	TABLE_EACH (option, options) {
		const char *path = words_value(&job->words, *option),
			   *source = job_read_output(path);
		char *respelled = NULL;
		size_t size;

		/* cudafe++ only names the stub file, which cicc writes. */
		if (!source || (option != options && !is_cicc))
			continue;

		FILE *file = open_memstream(&respelled, &size);

		if (!file)
			return false;
		literals_respell(source, is_cicc ? CICC_DIGITS : CUDAFE_DIGITS, file);
		if (fclose(file) != 0)
			return false;
		job_write_output(job, path, respelled);
		free(respelled);
	}
	return true;
}

static bool review_front_end(struct job *job, pid_t pid)
{
	if (pin_module_id(job, pid))
		return false;
	if (job->how != HOW_TWIN || respell_literals(job))
		return true;
	job->how = HOW_QEMU;
	return false;
}

/* NULL unless there is one. */
static const char *read_source(const struct job *job)
{
	struct list inputs = words_inputs(&job->words, "*.ii");

	return inputs.count == 1 ? job_read_output(((struct word *)inputs.items[0])->value) : NULL;
}

static void settle_extensions(struct job *job)
{
	const char *source = job->how == HOW_TWIN ? read_source(job) : NULL;
	unsigned found = source ? x86_in_source(source) : 0;

	if (found & X86_EXTENSION || (found & X86_VA_LIST && !x86_shares_va_list(job->file)))
		job->how = HOW_QEMU;
}

int cudafe_run(struct job *job, struct error *err)
{
	settle_extensions(job);
	return job_run_reviewed(job, review_front_end, err);
}

/* cicc's front end writes the device code as C, where each NaN is a call of a built-in. Its own
 * arithmetic is in software, and makes the NaN of the machine that it was built for. */
static bool may_have_nan(const char *code, const char *patterns)
{
	for (const char *at = code; at && (at = strstr(at, "__builtin_nan")); at++)
		if (text_matches(text_copy(at, strcspn(at, ")")), patterns))
			return true;
	return !code || !*code || casts_floating_constant(code);
}

/* Has the twin compile another source in silence, which overwrites the job's output. Returns the
 * device code, or NULL if that fails. */
static const char *try_source(const struct job *job, const char *source)
{
	const char *folder = folder_make_temporary("crossbox-");
	struct list inputs = words_inputs(&job->words, "*.ii");
	struct job probe = *job;
	struct error ignored = {0};

	if (!folder)
		return NULL;

	const char *copy = format("%s/marked.ii", folder), *device = format("%s/device", folder);
	const char *code = NULL;

	probe.log = NULL;
	probe.is_edited = probe.is_silent = true;
	probe.words.list = probe.last = (struct list){0};
	LIST_EACH (const struct word, word, &job->words.list)
		if (word != inputs.items[0] &&
		    !(word->option &&
		      text_matches(word->option, C_FILE "|" DEVICE_FILE "|" STUB_FILE)))
			list_add(&probe.words.list, word);
	LIST_ADD(&probe.last, C_FILE, format("%s/host", folder), DEVICE_FILE, device, STUB_FILE,
		 format("%s/stub", folder), copy);
	if (file_write(AT_FDCWD, copy, source, 0600) >= 0 && job_run(&probe, NULL, &ignored) == 0)
		code = job_read_output(device);
	tree_remove(AT_FDCWD, folder, &ignored);
	return code;
}

/* Most NaNs are the source's own, from NAN or quiet_NaN(). So a copy of the source in which those
 * bear a mark is compiled, and any NaN without the mark is one that the front end has made. */
static void settle_device_code(struct job *job)
{
	/* A spelling that is missing here costs only time. */
	static const char *const calls[] = {"__builtin_nan(", "__builtin_nan (", "__builtin_nanf(",
					    "__builtin_nanf ("};
	const char *source = read_source(job), *code = NULL;

	if (source) {
		TABLE_EACH (call, calls)
			source = text_replace(source, format("%s\"\"", *call),
					      format("%s\"0x1\"", *call));
		code = try_source(job, source);
	}
	if (!code || may_have_nan(code, "*\"\"") || x86_in_lowered_code(code))
		job->how = HOW_QEMU;
	job->is_cleared = true;
}

/* No step reads cicc's file of host code, so that counts only if it has a name to keep. */
static bool has_x86_code(const struct job *job, const char *device_code)
{
	const char *host = words_value(&job->words, C_FILE);
	const char *host_code =
		host && !text_matches(host, "*/tmpxft_*") ? job_read_output(host) : NULL;

	return (device_code && x86_in_lowered_code(device_code)) ||
	       (host_code && x86_in_lowered_code(host_code));
}

static bool review_cicc(struct job *job, pid_t pid)
{
	if (!review_front_end(job, pid))
		return false;
	if (job->how != HOW_TWIN)
		return true;

	const char *code = job_read_output(words_value(&job->words, DEVICE_FILE));

	if (has_x86_code(job, code))
		job->how = HOW_QEMU;
	else if (job->is_cleared || !may_have_nan(code, "*"))
		return true;
	else
		settle_device_code(job);
	return false;
}

int cicc_run(struct job *job, struct error *err)
{
	settle_extensions(job);
	/* With -ptx, nvcc does not ask for the device code, so the run itself cannot tell. */
	if (job->how == HOW_TWIN && !words_find(&job->words, DEVICE_FILE, NULL))
		settle_device_code(job);
	return job_run_reviewed(job, review_cicc, err);
}
