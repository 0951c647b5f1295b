/* cudafe++ and cicc, the two programs of CUDA that parse C++ and fold its constants. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "literals.h"
#include "rules.h"

/* The x86_64 front ends parse for Arm only when told to, and the aarch64 ones always do. So the
 * option follows the front end that runs, whichever nvcc wrote the command. */
#define CROSS_OPTION "--arm_cross_compiler"

static int drop_cross_option(struct job *job, struct error *err)
{
	struct list kept = {0};

	(void)err;
	LIST_EACH (const char, word, &job->argv)
		if (!equal(word, CROSS_OPTION))
			list_add(&kept, word);
	job->argv = kept;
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

static bool respell_host_code(const struct job *job)
{
	const char *source = read_output(job, "--gen_c_file_name");
	FILE *file = source ? fopen(value_of(job, "--gen_c_file_name"), "we") : NULL;

	if (!file)
		return !source;
	literals_respell(source, file);
	return !ferror(file) && fclose(file) == 0;
}

const struct rule rule_cudafe = {
	.names = "cudafe++",
	.prepare = drop_cross_option,
	.adjust_twin = add_cross_option,
	.review_twin = respell_host_code,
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

const struct rule rule_cicc = {
	.names = "cicc",
	.prepare = drop_cross_option,
	.adjust_twin = add_cross_option,
	.review_twin = has_no_own_nan,
};
