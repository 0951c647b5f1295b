/* CPython. Its twin reads the target's standard library, and loads the twins of that library's
 * modules. It serves only the tools of a build. Here they are picked by name; data/python-twin.py
 * then judges all code before it runs, and shim/python.c starts again under qemu if need be. */

#include <fnmatch.h>

#include "wrappers/rules/family.h"

#define RUN_HELPER "-I -S -B " TOOLS_PYTHON
#define TOOL_MODULES                                                                               \
	"pip|venv|ensurepip|build|auditwheel|mesonbuild.mesonmain|wheel|cython|py_compile"
#define TOOL_SCRIPTS                                                                               \
	"pip|pip3|pip3.*|__pip-runner__.py|pyproject-build|auditwheel|meson|python_info.py|"       \
	"_in_process.py|setup.py|cython|cythonize|numpy-config|py_compile.py"
/* As ensurepip starts pip, as pip starts a setup.py, and as CMake and uv ask their questions. */
#define TOOL_COMMANDS                                                                              \
	"*runpy.run_module(\"pip\"*|*<pip-setuptools-caller>*|import sys*sys.stdout.write(*|"      \
	"import sys; sys.path = *; from python.get_interpreter_info import main; main()"

static const struct syntax syntax = {.separate = "-c -m -W -X --check-hash-based-pycs",
				     .aliases = "--version=-V",
				     .bundles = true};

const char *python_library(const char *interpreter)
{
	return path_clean(format("%s/../../lib/%s", interpreter, path_base(interpreter)));
}

/* The word at which Python's own options end, or NULL if it reads commands from its input. */
static const struct word *subject_of(const struct words *words)
{
	LIST_EACH (const struct word, word, words->list) {
		if (equal(word->option, "-i"))
			return NULL;
		if (!word->option || text_matches(word->option, "-c|-m|-V"))
			return word;
	}
	return NULL;
}

static const char *describe_python(const struct job *job)
{
	const struct words words = words_read(&syntax, &job->argv);
	const struct word *subject = subject_of(&words);

	return subject && !equal(subject->option, "-c") ? task_of_script(subject->value) : NULL;
}

static bool runs_helper(const struct word *subject)
{
	return subject && subject->value && has_suffix(subject->value, TOOLS_PYTHON);
}

static bool is_tool(const struct word *subject)
{
	if (!subject->value)
		return equal(subject->option, "-V");
	if (subject->option)
		return text_matches(subject->value,
				    equal(subject->option, "-m") ? TOOL_MODULES : TOOL_COMMANDS);
	return text_matches(path_base(subject->value), TOOL_SCRIPTS);
}

static const char *against_python(const struct job *job)
{
	const struct word *subject = subject_of(&job->words);

	if (runs_helper(subject))
		return NULL;
	if (!subject || !is_tool(subject) || getenv("PYTHONINSPECT"))
		return "its twin serves only the tools of a build, since it cannot load the target's modules";
	return *job->sysroot ? NOT_AT_ROOT : NULL;
}

/* conda's free-threaded python3.14t is also there as python3.14. */
static const char *find_library(const char *interpreter)
{
	const char *usual = python_library(interpreter), *other = format("%st", usual);

	return !path_exists(path_join(usual, "lib-dynload")) && path_exists(other) ? other : usual;
}

static void instruct_shim(struct job *job)
{
	struct python_message *message = NEW(struct python_message);

	*message = (struct python_message){
		.source = file_read_text(format("%s" TOOLS_PYTHON, job->home), 1 << 20),
		.library = path_absolute(find_library(job->entry->path)),
		.twin_library = find_library(job->entry->twin),
		.triplet = job->program.arch->triplet,
		.twin_triplet = arch_host()->triplet,
		.differing = job->fact ? job->fact : "",
	};
	job->shim.python = message;
	job->shim.restart = runs_helper(subject_of(&job->words)) ? NULL : job_restart(job);
}

/* The first whole string of a program that matches, or NULL. `mark` is a part of it that is rare,
 * and lies `lead` bytes into it. */
static char *find_text(const struct elf_file *file, const char *pattern, const char *mark,
		       size_t lead)
{
	for (uint64_t at = 0; (at = elf_file_find(file, mark, strlen(mark), at));) {
		char *text = elf_file_text(file, at - lead);
		const char *before = elf_file_at(file, at - lead - 1, 1);

		if (text && before && !*before && fnmatch(pattern, text, 0) == 0)
			return text;
	}
	return NULL;
}

static bool copy_text(struct adaptation *work, const char *pattern, const char *mark, size_t lead)
{
	const char *theirs = find_text(&work->foreign, pattern, mark, lead);
	char *ours = find_text(&work->twin, pattern, mark, lead);

	if (!theirs || !ours)
		return false;
	if (strlen(theirs) != strlen(ours))
		return elf_file_replace_text(&work->twin, ours, theirs);
	memcpy(ours, theirs, strlen(theirs) + 1);
	return true;
}

/* The probes show whether this was all. */
static bool adapt_python(struct adaptation *work)
{
	copy_text(work, ".abi3-*-linux-gnu.so", ".abi3-", 0); /* from Debian 13 on */
	return copy_text(work, "[0-2][0-9]:[0-5][0-9]:[0-6][0-9]", ":", 2) &&
	       copy_text(work, "[A-S][a-u][b-y] [ 0-3][0-9] 2[0-9][0-9][0-9]", " 20", 6) &&
	       (copy_text(work, "[[]GCC *]", "[GCC ", 0) ||
		copy_text(work, "\n[[]GCC *]", "[GCC ", 1)) &&
	       copy_text(work, ".cpython-*-linux-gnu.so", ".cpython-", 0) &&
	       elf_file_replace_text(&work->twin, arch_host()->triplet, work->arch->triplet);
}

/* Each line begins with a name. */
static void add_missing_names(const char *lines, const char *other, struct list *names)
{
	other = format("\n%s", other);
	LIST_EACH (const char, line, text_split(lines, "\n")) {
		const char *name = text_before(line, " ");

		if (!strstr(other, format("\n%s\n", line)) && !text_in(names, name))
			list_add(names, name);
	}
}

static const char *find_differing_names(struct job *job)
{
	struct reply twin = job_capture(*job, HOW_TWIN, job_exec),
		     foreign = job_capture(*job, HOW_QEMU, job_exec);
	struct list names = {0};

	if (twin.status || foreign.status || !twin.output || !foreign.output)
		return NULL;
	add_missing_names(twin.output, foreign.output, &names);
	add_missing_names(foreign.output, twin.output, &names);
	return text_join(&names, " ");
}

static const struct probe probes[] = {
	{.name = "its paths, tags and zlib", RUN_HELPER " facts"},
	{.name = "its constants", RUN_HELPER " constants", .learn = find_differing_names},
	{0},
};

const struct rule python_rules[] = {
	{PYTHON_NAMES, adapt_python, .syntax = &syntax, .probes = probes,
	 .describe = describe_python, .against_twin = against_python, .adjust_twin = instruct_shim,
	 .runs_projects = true, .asks_libm = true},
	{0},
};
