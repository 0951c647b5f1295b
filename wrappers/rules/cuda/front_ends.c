#include "wrappers/rules/cuda/front_ends.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "wrappers/rules/cuda/literals.h"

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

bool cuda_takes_seed(const struct job *job)
{
	const char *version = job->entry ? job_text(job, job->entry->version) : NULL;

	return version && strtoul(version, NULL, 10) >= 13;
}

static const char *read_file(const char *path)
{
	struct stat status;

	if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	return file_read(AT_FDCWD, path, SIZE_MAX / 4, NULL);
}

/* Without a seed, a file with no external symbol gets a module id that ends in the process id. We
 * end it in a hash of the source instead, for a second run to read. */
static bool pin_module_id(struct job *job, pid_t pid)
{
	const char *file = words_value(&job->words, "--module_id_file_name");
	const char *id = read_file(file), *ending = format("_%d", pid);
	struct list inputs = words_inputs(&job->words, "*.ii");

	if (!id || !inputs.count || !has_suffix(id, ending) ||
	    !words_find(&job->words, "--gen_module_id_file", NULL))
		return false;

	const char *source = read_file(((struct word *)inputs.items[0])->value);

	if (!source || file_write(AT_FDCWD, file,
				  format("%.*s_%u", (int)(strlen(id) - strlen(ending)), id,
					 (unsigned)quick_hash(source, strlen(source))),
				  0644) < 0)
		return false;
	job_drop_option(job, "--gen_module_id_file");
	return true;
}

/* Runs the program until `twin_serves` has accepted or mended its output, or qemu has made it. */
static int run_until_right(struct job *job, bool (*twin_serves)(const struct job *job),
			   struct error *err)
{
	if (job->how != HOW_TWIN && cuda_takes_seed(job))
		return job_exec(job, err);
	for (;; job->is_repeat = true) {
		pid_t pid;
		int status = job_run(job, &pid, err);

		if (status < 0)
			return -1;
		if (status == 0 && pin_module_id(job, pid))
			continue;
		if (status != 0 || job->how != HOW_TWIN || twin_serves(job))
			process_end_as(status);
		job->how = HOW_QEMU;
	}
}

static bool respell_host_code(const struct job *job)
{
	const char *path = words_value(&job->words, "--gen_c_file_name"), *source = read_file(path);
	FILE *file = source ? fopen(path, "we") : NULL;

	if (!file)
		return !source;
	literals_respell(source, file);
	return !ferror(file) && fclose(file) == 0;
}

int cudafe_run(struct job *job, struct error *err)
{
	return run_until_right(job, respell_host_code, err);
}

/* An initializer such as 0.0 / 0.0 folds to the NaN of the machine that cicc runs on. That may
 * have happened if the front end's output has a NaN and the PTX has x86's, which is negative. */
static bool has_no_own_nan(const struct job *job)
{
	static const char *const spellings[] = {"0dFFF8000000000000", "0fFFC00000",
						"-2251799813685248",  "-4194304",
						"0, 0, 248, 255",     "0, 0, 192, 255"};
	const char *parsed = read_file(words_value(&job->words, "--gen_device_file_name"));

	if (!parsed || !strstr(parsed, "__builtin_nan"))
		return true;

	const char *ptx = read_file(words_value(&job->words, "-o"));

	if (ptx && *ptx && !after_prefix(ptx, "//"))
		return false; /* not PTX, so there is no telling */
	TABLE_EACH (spelling, spellings)
		if (ptx && strstr(ptx, *spelling))
			return false;
	return true;
}

int cicc_run(struct job *job, struct error *err)
{
	return run_until_right(job, has_no_own_nan, err);
}
