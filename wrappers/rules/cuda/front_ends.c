/* cudafe++ and cicc, the two programs of CUDA that parse C++ and fold its constants. */
#include "wrappers/protocol/shim.h"
#include "wrappers/rules/cuda/cuda.h"

#define C_FILE "--gen_c_file_name"
#define DEVICE_FILE "--gen_device_file_name"
#define STUB_FILE "--stub_file_name"
#define OUTPUT_FILES C_FILE "|" DEVICE_FILE "|" STUB_FILE

const struct syntax front_end_syntax = {
	.separate = "-o -arch --gen_c_file_name --gen_device_file_name --include_file_name "
		    "--module_id_file_name --orig_src_file_name --orig_src_path_name "
		    "--stub_file_name",
};

static bool is_cicc(const struct job *job)
{
	return equal(job->name, "cicc");
}

/* No step reads cicc's C files but the stub, so they count only with a name to keep. */
static bool is_kept(const char *path)
{
	return path && !text_matches(path, "*/tmpxft_*");
}

/* NULL unless there is one. */
static const struct word *input_of(const struct job *job)
{
	struct list inputs = words_inputs(&job->words, "*.ii|*.i|*.cup|*.ci");

	return inputs.count == 1 ? inputs.items[0] : NULL;
}

/* NULL also if a NUL would hide its end. */
static const char *read_source(const struct job *job)
{
	const struct word *input = input_of(job);
	size_t size;
	const char *source = input ? file_read(AT_FDCWD, input->value, SIZE_MAX / 4, &size) : NULL;

	return source && strlen(source) == size ? source : NULL;
}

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
	const char *id = job_read_output(job, file), *command = getenv(COMMAND_VARIABLE);

	if (!id || !command || !has_suffix(id, format("_%d", pid)) ||
	    !words_find(&job->words, "--gen_module_id_file", NULL))
		return false;

	const char *source = read_source(job);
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

	uint64_t hash = hash_of(source, strlen(source)) + hash_of(command, strlen(command));

	job_write_output(job, file,
			 format("%s_%08x_%u", stem, (unsigned)(hash >> 32), (unsigned)hash));
	job_drop_option(job, "--gen_module_id_file");
	return true;
}

/* Returns false, as a reviewer does that wants another run. */
static bool emulate(struct job *job, const char *reason)
{
	job_give_to_qemu(job, reason);
	return false;
}

/* In the C and C++ files that a twin has written. False if that fails. */
static bool respell_literals(struct job *job)
{
	static const char *const options[] = {C_FILE, DEVICE_FILE, STUB_FILE};

	TABLE_EACH (option, options) {
		const char *path = words_value(&job->words, *option);
		/* cudafe++ only names the stub file, which cicc writes. */
		bool is_read = is_cicc(job) ? equal(*option, STUB_FILE) || is_kept(path)
					    : equal(*option, C_FILE);
		const char *source = is_read ? job_read_output(job, path) : NULL;
		char *respelled = NULL;
		size_t size;

		if (!source)
			continue;

		FILE *file = open_memstream(&respelled, &size);
		bool is_done =
			file &&
			literals_respell(source, is_cicc(job) ? CICC_DIGITS : CUDAFE_DIGITS, file);

		if (!file || fclose(file) != 0 || !is_done)
			return false;
		job_write_output(job, path, respelled);
		free(respelled);
	}
	return true;
}

/* Has the twin read another source in silence, and write nothing but the code that cicc makes of it
 * for the device. Returns that, "" for cudafe++, or NULL if the twin fails or gives up. */
static const char *try_source(const struct job *job, const char *source)
{
	const char *folder = folder_make_temporary("crossbox-"), *code = NULL;
	const struct word *input = input_of(job);
	struct job trial = *job;

	if (!folder || !source || !(trial.report = job_new_report()))
		return NULL;

	const char *copy = format("%s/trial.ii", folder), *device = format("%s/device", folder);
	struct front_end_message message = *job->shim.front_end;

	message.is_trial = true;
	message.device_file = is_cicc(job) ? device : NULL;
	trial.shim.front_end = &message;
	trial.log = NULL;
	trial.is_edited = trial.is_silent = true;
	trial.words.list = (struct list){0};
	LIST_EACH (const struct word, word, job->words.list) {
		struct word *kept = COPY(word);

		if (equal(word->option, "-o") ||
		    (equal(word->option, "--module_id_file_name") &&
		     words_find(&job->words, "--gen_module_id_file", NULL)))
			word_set_value(kept, path_join(folder, word->option));
		if (word != input && !(word->option && text_matches(word->option, OUTPUT_FILES)))
			list_add(&trial.words.list, kept);
	}
	trial.last =
		LIST_OF(C_FILE, format("%s/host", folder), STUB_FILE, format("%s/stub", folder));
	if (is_cicc(job))
		LIST_ADD(&trial.last, DEVICE_FILE, device);
	list_add(&trial.last, copy);
	if (file_write(AT_FDCWD, copy, source, 0600) >= 0 && job_run(&trial, NULL, IGNORED) == 0)
		code = is_cicc(job) ? job_read_output(job, device) : "";
	tree_remove(AT_FDCWD, folder, IGNORED);
	return code;
}

/* Where only the aarch64 build has them return `this`, that is gone once all are inlined. That
 * build also places virtual tables by Arm's rule, and those of the host's classes go unused. */
static const char *against_structors(const struct job *job, const char *code, bool is_shown)
{
	if (job->traits & SAME_STRUCTORS)
		return NULL;

	const char *ptx = job_read_output(job, words_value(&job->words, "-o"));

	is_shown |= words_find(&job->words, "-g|-G|*debug*|*lto*|*-O0|*optix*|*nvvm-ir*", NULL) ||
		    !ptx || !strstr(ptx, "\n.version ");
	if (lowered_has_virtuals(code) &&
	    (is_shown || lowered_uses_virtuals(code) || strstr(ptx, "_ZTV") ||
	     words_find(&job->words, "--device-c", NULL)))
		return "a class with virtual functions";
	return lowered_has_structors(code) && (is_shown || lowered_has_structors(ptx))
		       ? "a constructor or a destructor"
		       : NULL;
}

static const char *against_lowered(const struct job *job, const char *code, bool is_shown)
{
	const char *reason = code ? lowered_against_twin(code) : "what its twin cannot read";

	return reason ? reason : against_structors(job, code, is_shown);
}

/* Most NaNs are the source's own, from NAN or quiet_NaN(). */
static const char *against_nans(const struct job *job)
{
	const char *source = read_source(job);
	const char *code = source ? try_source(job, nans_replace_named(source)) : NULL;

	return !code || nans_may_be_in(code) ? "a NaN that is computed or converted" : NULL;
}

static const char *against_device_code(const struct job *job)
{
	const char *device = words_value(&job->words, DEVICE_FILE),
		   *host = words_value(&job->words, C_FILE);
	/* With -ptx, nvcc does not ask for the device code. */
	const char *code =
		device ? job_read_output(job, device) : try_source(job, read_source(job));
	const char *reason = against_lowered(job, code, is_kept(device));

	if (!reason && is_kept(host) && job_read_output(job, host))
		reason = against_lowered(job, job_read_output(job, host), true);
	return reason || !nans_may_be_in(code) ? reason : against_nans(job);
}

/* Only the x86_64 build warns of a NaN that becomes an unsigned long. */
static bool warns_of_conversion(const struct job *job)
{
	const char *messages = job_read_output(job, fd_path(STDERR_FILENO));

	return messages && strstr(messages, "#173-D");
}

/* In the file of host code. cicc's has no initialiser that is not constant, so its source tells. */
static bool leaves_conversion(const struct job *job)
{
	const char *host = words_value(&job->words, C_FILE);
	const char *code = !is_cicc(job)   ? job_read_output(job, host)
			   : is_kept(host) ? read_source(job)
					   : NULL;

	return code && casts_floating_constant(code, false);
}

static bool review(struct job *job, pid_t pid)
{
	if (pin_module_id(job, pid))
		return false;
	if (job->how != HOW_TWIN)
		return true;

	const char *reason = is_cicc(job) ? against_device_code(job) : NULL;

	if (reason)
		return emulate(job, format("its device code has %s", reason));
	if (warns_of_conversion(job) || leaves_conversion(job))
		return emulate(job, "it converts a number that does not fit");
	return respell_literals(job) || emulate(job, "its output has a literal of an unknown form");
}

static const char *against_source(const struct job *job)
{
	const char *source = read_source(job);

	if (!source)
		return "its source cannot be read in advance";

	struct source_verdict verdict = source_judge(source);

	if (verdict.unsafe)
		return format("its source has %s", verdict.unsafe);
	if (verdict.shows_va_list && !(job->traits & SAME_VA_LIST))
		return "its source has a va_list";
	if (verdict.has_vector_math && !(job->traits & SAME_VECTOR_MATH))
		return "its source has glibc's vector functions";
	/* Host code that converts it comes out the same, but in other words. */
	if (verdict.names_nan && is_kept(words_value(&job->words, C_FILE)) &&
	    !try_source(job, nans_replace_named(source)))
		return "its source converts a NaN";

	const char *watched = verdict.reads_nans ? nans_watch_readers(source) : NULL;

	return watched && !try_source(job, watched)
		       ? "its source may read the bits of a NaN, or round up a huge number"
		       : NULL;
}

static void instruct_library(struct job *job)
{
	job->shim.front_end = MAKE(struct front_end_message,
				   .memcmp_caller = job->fact ? strtoul(job->fact, NULL, 10) : 0);
}

int front_end_run(struct job *job, struct error *err)
{
	/* cicc also takes LLVM's bitcode, which needs no front end. */
	if (!input_of(job) && (words_inputs(&job->words, "*.bc|*.optixir").count ||
			       !words_inputs(&job->words, "*").count))
		return job_run_reviewed(job, NULL, err);
	instruct_library(job);

	const char *reason = job->how == HOW_TWIN ? against_source(job) : NULL;

	if (reason)
		job_give_to_qemu(job, reason);
	return job_run_reviewed(job, review, err);
}

const char *front_end_find_memcmp(struct job *job)
{
	instruct_library(job);
	job->is_silent = true;
	if (!(job->report = job_new_report()) || job_run(job, NULL, IGNORED) != 0)
		return NULL;
	return job->report->memcmp_caller ? format("%lu", job->report->memcmp_caller) : NULL;
}
