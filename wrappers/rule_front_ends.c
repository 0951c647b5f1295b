/* cudafe++ and cicc, the two programs of CUDA that parse C++ and fold its constants. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "wrappers/literals.h"
#include "wrappers/rules.h"

/* The x86_64 front ends parse for Arm only when told to, and the aarch64 ones always do. So the
 * option follows the front end that runs, whichever nvcc wrote the command. */
#define CROSS_OPTION "--arm_cross_compiler"

static void drop_option(struct job *job, const char *option)
{
	struct list kept = {0};

	LIST_EACH (const char, word, &job->argv)
		if (!equal(word, option))
			list_add(&kept, word);
	job->argv = kept;
}

static int drop_cross_option(struct job *job, struct error *err)
{
	(void)err;
	drop_option(job, CROSS_OPTION);
	return 0;
}

static void add_cross_option(struct job *job)
{
	struct list added = {0};

	/* nvcc gives this one exactly where a front end parses C++ for Arm. */
	if (text_in(&job->argv, "--unsigned_wchar_t")) {
		list_add(&added, CROSS_OPTION);
		job_prepend(job, &added);
	}
}

static const char *value_of(const struct job *job, const char *option)
{
	for (size_t i = 1; i + 1 < job->argv.count; i++)
		if (equal(job->argv.items[i], option))
			return job->argv.items[i + 1];
	return NULL;
}

static const char *read_output(const struct job *job, const char *option)
{
	const char *path = value_of(job, option);
	struct stat status;

	if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	return file_read(AT_FDCWD, path, SIZE_MAX / 4, NULL);
}

/* Without a seed, which came with CUDA 13, a file with no external symbol gets a module id that
 * ends in the process id. We end it in a hash of the source instead, for a second run to read. */
static bool pins_module_id(struct job *job, pid_t pid)
{
	const char *id = read_output(job, "--module_id_file_name"), *ending = format("_%d", pid);
	const char *input = job_find_word(job, "*.ii");

	if (!id || !input || !has_suffix(id, ending) ||
	    !text_in(&job->argv, "--gen_module_id_file"))
		return false;

	const char *source = file_read(AT_FDCWD, input, SIZE_MAX / 4, NULL);

	if (!source || file_write(AT_FDCWD, value_of(job, "--module_id_file_name"),
				  format("%.*s_%u", (int)(strlen(id) - strlen(ending)), id,
					 (unsigned)quick_hash(source, strlen(source))),
				  0644) < 0)
		return false;
	drop_option(job, "--gen_module_id_file");
	return true;
}

static bool review(struct job *job, pid_t pid, bool (*twin_serves)(const struct job *job))
{
	if (pins_module_id(job, pid))
		return false;
	if (job->how != HOW_TWIN || twin_serves(job))
		return true;
	job->how = HOW_QEMU;
	return false;
}

static bool respell_host_code(const struct job *job)
{
	const char *source = read_output(job, "--gen_c_file_name");
	FILE *file = source ? fopen(value_of(job, "--gen_c_file_name"), "we") : NULL;

	if (!file)
		return !source;
	literals_respell(source, file);
	return !ferror(file) && fclose(file) == 0;
}

static bool review_cudafe(struct job *job, pid_t pid)
{
	return review(job, pid, respell_host_code);
}

const struct rule rule_cudafe = {
	.names = "cudafe++",
	.prepare = drop_cross_option,
	.adjust_twin = add_cross_option,
	.review = review_cudafe,
};

/* An initializer such as 0.0 / 0.0 folds to the NaN of the machine that cicc runs on. That may
 * have happened if the front end's output has a NaN and the PTX has x86's, which is negative. */
static bool has_no_own_nan(const struct job *job)
{
	static const char *const spellings[] = {"0dFFF8000000000000", "0fFFC00000",
						"-2251799813685248",  "-4194304",
						"0, 0, 248, 255",     "0, 0, 192, 255"};
	const char *parsed = read_output(job, "--gen_device_file_name");
	const char *ptx = parsed && strstr(parsed, "__builtin_nan") ? read_output(job, "-o") : "";

	if (ptx && *ptx && !after_prefix(ptx, "//"))
		return false; /* not PTX, so there is no telling */
	TABLE_EACH (spelling, spellings)
		if (ptx && strstr(ptx, *spelling))
			return false;
	return true;
}

static bool review_cicc(struct job *job, pid_t pid)
{
	return review(job, pid, has_no_own_nan);
}

const struct rule rule_cicc = {
	.names = "cicc",
	.prepare = drop_cross_option,
	.adjust_twin = add_cross_option,
	.review = review_cicc,
};
