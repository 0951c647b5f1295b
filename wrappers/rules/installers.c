/* uv and micromamba. uv picks wheels by what Python tells it, and goes by its own machine only for
 * the programs that it downloads itself. micromamba has its platform from one function. */
#include "wrappers/patch/code.h"
#include "wrappers/rules/family.h"

#define UV_COMMANDS "add|build|cache|export|lock|pip|remove|run|sync|tool|tree|venv"

/* build_platform, which returns linux-64's number, and the start of build_platform_name. */
#define MAMBA_PLATFORM                                                                             \
	"b8 02>05 00 00 00 c3 ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? 48 83 ec 08 67 e8 e6 ff ff ff 83 f8"

static const struct syntax uv_syntax = {
	.separate = "--cache-dir --color --config-file --directory --project", .bundles = true};

/* Where uv keeps the Pythons that it has downloaded. NULL if only uv can tell. */
static const char *pythons_folder(const struct job *job)
{
	const char *own = getenv("UV_PYTHON_INSTALL_DIR"), *data = getenv("XDG_DATA_HOME"),
		   *home = getenv("HOME");
	const char *folder = own && *own     ? own
			     : data && *data ? path_join(data, "uv/python")
			     : home	     ? path_join(home, ".local/share/uv/python")
					     : "";

	if (words_find(&job->words, "--env-file", NULL) || getenv("UV_ENV_FILE"))
		return NULL;
	return *folder == '/' && after_prefix(folder, path_clean(folder)) ? path_clean(folder)
									  : NULL;
}

static const char *against_uv(const struct job *job)
{
	struct list inputs = words_inputs(&job->words, "*");
	const struct word *command = inputs.count ? inputs.items[0] : NULL;
	const char *pythons = pythons_folder(job);

	if (!command || !text_matches(command->value, UV_COMMANDS))
		return "its twin serves only the commands for packages, since it would fetch programs for x86_64";
	if (!pythons)
		return "it cannot be told in advance where it keeps its Pythons";
	LIST_EACH (const char, name, tree_names(AT_FDCWD, pythons))
		if (*name != '.')
			return "it picks among the Pythons that it has downloaded by its own machine";
	LIST_EACH (const char, word, job->argv)
		if (text_matches(word, "-|-r-|*=-|*/dev/stdin|*/dev/fd/*"))
			return "its input could not be read a second time";
	return job_against_review(job);
}

/* It locks that folder before it downloads a Python. Whatever it has done by then can be repeated.
 */
static void guard_pythons(struct job *job)
{
	job->shim.guarded_folder = pythons_folder(job);
	job->shim.restart = job_restart(job);
}

static const struct probe uv_probes[] = {
	/* The message names the file that it has looked for. */
	{.name = "the Python that it would download",
	 "UV_PYTHON_INSTALL_DIR=/tmp/pythons UV_PYTHON_INSTALL_MIRROR=file:///none venv --no-cache --python=3.8.12"},
	{0},
};

static bool adapt_mamba(struct adaptation *work)
{
	return equal(work->arch->machine, "aarch64") &&
	       code_replace(&work->twin, MAMBA_PLATFORM, 1);
}

static const struct probe mamba_probes[] = {
	{.name = "its platform and its virtual packages", "info --no-rc --root-prefix=/tmp/none"},
	{0},
};

const struct rule installer_rules[] = {
	{"uv", .syntax = &uv_syntax, .probes = uv_probes, .against_twin = against_uv,
	 .adjust_twin = guard_pythons, .needs_root = true},
	{"micromamba", adapt_mamba, .probes = mamba_probes, .needs_root = true},
	{0},
};
