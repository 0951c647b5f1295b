/* ccache in front of nvcc. It would hash only the device side of one architecture, and none of the
 * options from variables, so it is given one more file to hash; or, where no file could make it
 * right, it is turned off for the call. Only its own settings change, which no other program
 * reads: so the rule can go by name, and serve a ccache that the build has installed. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrappers/rules/ccache_key.h"
#include "wrappers/rules/family.h"

#define CCACHE_NAMES "ccache*"
/* Since ccache 4.8, KEY=VALUE may come before the compiler, and outranks the environment. */
#define CONTESTED_SETTINGS                                                                         \
	"compiler=*|path=*|base_dir=*|disable=*|extra_files_to_hash=*|run_second_cpp=*|"           \
	"direct_mode=*|depend_mode=*|inode_cache=*"

struct call {
	size_t at; /* of the compiler in argv; 0 if ccache is called by the compiler's name */
	const char *compiler;
	bool has_contested_setting;
	struct list argv; /* the compiler's, with @FILE read as ccache does */
	struct words words;
};

static bool is_ccache(const char *path)
{
	return text_matches(path_base(path), CCACHE_NAMES);
}

static bool read_call(const struct job *job, struct call *call)
{
	static const struct syntax plain = {.file = "@"};
	char **argv = list_argv(&job->argv);
	struct list own = {0};

	for (; argv[call->at]; call->at++) {
		const char *word = argv[call->at];

		if (call->at && text_matches(word, "[a-z]*=*") && word[strcspn(word, "/=")] == '=')
			call->has_contested_setting |= text_matches(word, CONTESTED_SETTINGS);
		else if (!is_ccache(word))
			break;
	}
	if (!argv[call->at] || *argv[call->at] == '-')
		return false;
	call->compiler = call->at ? argv[call->at] : path_base(argv[0]);
	for (char **word = argv + call->at; *word; word++)
		if (!equal(*word, "--ccache-skip"))
			list_add(&own, *word);

	struct words expanded = words_read(&plain, &own);

	list_add(&call->argv, argv[call->at]);
	words_write(&expanded, &call->argv);
	call->words = words_read(family_rule("nvcc")->syntax, &call->argv);
	return words_find(&call->words, "-c|-compile|-dc|-device-c|-S|-fsyntax-only", NULL);
}

/* As ccache does, past the links to itself. */
static const char *find_compiler(const struct job *job, const char *name, const char *path)
{
	struct list folders = text_split(path ? path : "", ":");

	if (strchr(name, '/'))
		return name;
	LIST_EACH (const char, folder, &folders) {
		const char *found = path_search(name, folder);

		if (found && !is_ccache(path_absolute(found)) &&
		    !equal(path_absolute(found), path_absolute(job->path)))
			return found;
	}
	return NULL;
}

static bool is_named(const char *compiler, const char *patterns)
{
	return compiler && (text_matches(path_base(compiler), patterns) ||
			    text_matches(path_base(path_absolute(compiler)), patterns));
}

static bool has_cuda_source(const struct call *call)
{
	return words_inputs(&call->words, "*.cu").count || words_find(&call->words, "-x", "cu");
}

/* Decided without starting a program, since every compile with gcc comes by. */
static bool may_be_nvcc(const struct job *job, const struct call *call)
{
	return has_cuda_source(call) || strstr(path_base(call->compiler), "nvcc") ||
	       is_named(getenv("CCACHE_COMPILER"), "*nvcc*") ||
	       is_named(getenv("CCACHE_CC"), "*nvcc*") ||
	       is_named(find_compiler(job, call->compiler, getenv("PATH")), "*nvcc*");
}

/* Lines of "(ORIGIN) KEY = VALUE", or NULL. */
static const char *read_settings(const struct job *job)
{
	struct process process = box_process(job, job->path, "ccache");
	struct error ignored;
	char *settings, *errors;

	list_add(&process.argv, "-p");
	process.output = &settings;
	process.errors = &errors;
	return process_run(&process, &ignored) == 0 ? settings : NULL;
}

static const char *setting(const char *settings, const char *key, const char *otherwise)
{
	const char *start = format(") %s = ", key), *value = strstr(settings, start);

	value = value ? value + strlen(start) : "";
	return strcspn(value, "\n") ? text_copy(value, strcspn(value, "\n")) : otherwise;
}

static void set_flag(const char *name, bool value)
{
	unsetenv(format("CCACHE_%s%s", value ? "NO" : "", name));
	setenv(format("CCACHE_%s%s", value ? "" : "NO", name), "1", 1);
}

static void bypass(struct job *job, const struct call *call)
{
	struct list argv = {0};

	set_flag("DISABLE", true);
	for (size_t i = 0; i < call->at; i++)
		list_add(&argv, job->argv.items[i]);
	if (call->has_contested_setting)
		list_add(&argv, "disable=true");
	/* A ccache that is turned off leaves @FILE to nvcc, which knows no such thing. */
	list_append(&argv, &call->argv);
	job->argv = argv;
}

/* What we read from a pipe, nvcc would miss. */
static bool reads_stream(const struct call *call)
{
	struct stat status;

	LIST_EACH (const struct word, word, &call->words.list)
		if (word->value && (equal(word->value, "-") ||
				    (stat(word->value, &status) == 0 && !S_ISREG(status.st_mode) &&
				     !S_ISDIR(status.st_mode))))
			return true;
	return call->words.unreadable;
}

static const char *with_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path_base(path), '.');

	return format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

/* Only by the spellings that every ccache knows. */
static void expect_outputs(const struct call *call, struct nvcc_call *nvcc)
{
	struct list sources = words_inputs(&call->words, "*.cu|*.c|*.cc|*.cpp|*.cxx");
	const char *dependencies = NULL;

	if (sources.count == 1)
		nvcc->object =
			with_extension(path_base(((struct word *)sources.items[0])->value), ".o");
	for (char **word = list_argv(&nvcc->arguments); *word; word++) {
		if (equal(*word, "-o"))
			nvcc->object = word[1];
		if (equal(*word, "-MF"))
			dependencies = word[1];
	}
	if (nvcc->object && (text_in(&call->argv, "-MD") || text_in(&call->argv, "-MMD")))
		nvcc->dependencies =
			dependencies ? dependencies : with_extension(nvcc->object, ".d");
}

static bool extend_hash(const struct job *job, const struct call *call, const char *compiler,
			const char *settings)
{
	struct nvcc_call nvcc = {.nvcc = compiler,
				 .words = &call->words,
				 .base_dir = setting(settings, "base_dir", "")};
	AUTO_CLOSE int key = memfd_create("nvcc", MFD_CLOEXEC);

	list_add_all(&nvcc.arguments, (const char *const *)call->argv.items + 1);
	expect_outputs(call, &nvcc);

	enum key_kind kind = key < 0 ? KEY_NONE : nvcc_key_write(job, &nvcc, key);

	if (kind == KEY_NONE || fcntl(key, F_SETFD, 0) < 0)
		return false;

	const char *own = setting(settings, "extra_files_to_hash", "");

	setenv("CCACHE_EXTRAFILES", format("%s%s%s", own, *own ? ":" : "", fd_path(fd_take(&key))),
	       1);
	/* It would know the file by an inode number, which says nothing of a file in memory. */
	set_flag("INODECACHE", false);
	/* It would compile what `nvcc -E` gave, which lacks the host's side. */
	set_flag("CPP2", true);
	if (kind == KEY_COMMANDS) {
		set_flag("DIRECT", false);
		set_flag("DEPEND", false);
	}
	return true;
}

static void guard_nvcc(struct job *job)
{
	struct call call = {0};

	if (!read_call(job, &call) || !may_be_nvcc(job, &call))
		return;

	const char *settings = read_settings(job);

	/* It is off already, is some other program, or is about to refuse its own settings. */
	if (!settings || !equal(setting(settings, "disable", NULL), "false")) {
		if (call.has_contested_setting && settings)
			bypass(job, &call);
		set_flag("DISABLE", true);
		return;
	}

	const char *compiler = find_compiler(job, setting(settings, "compiler", call.compiler),
					     setting(settings, "path", getenv("PATH")));

	if (!is_named(compiler, "*nvcc*") && is_named(compiler, "*gcc*|*g++*|*clang*"))
		return;
	if (call.has_contested_setting || !is_named(compiler, "nvcc|nvcc[-.]*") ||
	    reads_stream(&call) || !extend_hash(job, &call, compiler, settings))
		bypass(job, &call);
}

static const struct rule rules[] = {
	{CCACHE_NAMES, .is_harmless = true, .prepare = guard_nvcc},
	{0},
};

const struct family ccache_family = {.rules = rules};
