/* nvcc preprocesses a source once for the host and once for each GPU architecture, and `nvcc -E`
 * shows only one of those. `nvcc -dryrun` lists every step, with the options from files and
 * variables in place. The key is that list, and the output of each preprocessor in it. */
#include "wrappers/rules/ccache_key.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define STEP_PREFIX "#$ "
#define DEPENDENCY_STEP "-- Filter Dependencies -- > "
#define TEMPORARY_STEM "tmpxft_" /* and then eight digits of the process id */

/* With these a run reads or writes files that neither the key nor ccache knows of. */
#define UNCACHED_NVCC_OPTIONS                                                                      \
	"-v|-dryrun|-keep|-save-temps|-clean*|-time|-fdevice-time-trace|-src-in-ptx|"              \
	"-source-in-ptx|-ldir|-libdevice-directory"
#define UNCACHED_STEP_WORDS                                                                        \
	"@*|-optf*|--options-file*|-specs*|--specs*|-B*|-wrapper|-fplugin*|-fprofile-*|"           \
	"-fauto-profile*|-fbranch-probabilities|-ftest-coverage|-coverage|--coverage|"             \
	"-fsanitize-*list*|-gsplit-dwarf|-fstack-usage|-fcallgraph-info*|-fdump-*|-fopt-info*=*|"  \
	"-fsave-optimization-record*|-ftime-trace*|-aux-info*|-save-temps*|-MD|-MMD|-Wp,*-M*|"     \
	"-Wa,-a*|-W[ap],*@*|-m*=native*"
/* With these the source's absolute path matters: in debug data, or in names that have to differ
 * between the objects of one device link. */
#define PLACED_STEP_WORDS "-g|-g[1-3]|-ggdb*|-gdwarf*|-generate-line-info|--device-c"

enum { MOST_SOURCE_BYTES = 1 << 28 };

struct key {
	const struct job *job;
	const struct nvcc_call *call;
	int fd;
	struct list variables; /* NAME=VALUE, as nvcc gives them to its steps */
	struct list steps;     /* shell commands */
	struct list preprocessed;
};

struct process box_process(const struct job *job, const char *path, const char *argv0)
{
	struct process process = {0};

	LIST_ADD(&process.argv, format("%s" TOOLS_DISPATCHER, job->root), "--run", path, argv0);
	return process;
}

static bool succeeds(struct process process, char **output, char **errors)
{
	struct error ignored;

	/* The host compiler may be a link to ccache. */
	list_add(&process.env, "CCACHE_DISABLE=1");
	process.output = output;
	process.errors = errors;
	return process_run(&process, &ignored) == 0;
}

static bool add_text(const struct key *key, const char *text)
{
	return fd_write(key->fd, text, strlen(text) + 1) == 0;
}

static bool list_steps(struct key *key)
{
	struct process process = box_process(key->job, key->call->nvcc, key->call->nvcc);
	char *text;

	list_add(&process.argv, "-dryrun");
	list_append(&process.argv, &key->call->arguments);
	if (!succeeds(process, &text, &text))
		return false;

	struct list lines = text_split(text, "\n");

	LIST_EACH (const char, line, &lines) {
		const char *step = after_prefix(line, STEP_PREFIX);

		if (step)
			list_add(step[strcspn(step, "= ")] == '=' ? &key->variables : &key->steps,
				 step);
		else if (!after_prefix(line, "nvcc "))
			return false; /* no warning, so the rest of a step of several lines */
	}
	return key->steps.count;
}

/* Close enough to the shell's words to find options and names in. */
static struct list words_of(const char *step)
{
	return text_split(text_replace(step, "\"", ""), " ");
}

static bool has_word(const char *step, const char *patterns)
{
	struct list words = words_of(step);

	LIST_EACH (const char, word, &words)
		if (text_matches(word, patterns))
			return true;
	return false;
}

static bool any_step_has(const struct key *key, const char *patterns)
{
	LIST_EACH (const char, step, &key->steps)
		if (has_word(step, patterns))
			return true;
	return false;
}

/* Of a step that ends in -o "FILE": returns the file, and gives what comes before. Else NULL. */
static const char *split_output(const char *step, const char **command)
{
	static const char option[] = " -o \"";
	const char *last = NULL;

	for (const char *at = step; (at = strstr(at, option)); at++)
		last = at;
	if (!last)
		return NULL;

	const char *file = last + strlen(option), *end = strchr(file, '"');

	if (!end || end[1 + strspn(end + 1, " ")])
		return NULL;
	*command = text_copy(step, (size_t)(last - step));
	return text_copy(file, (size_t)(end - file));
}

static bool is_same_path(const char *one, const char *other)
{
	return one && other ? equal(path_absolute(one), path_absolute(other)) : one == other;
}

/* On a hit, ccache would leave an output that it does not know of as it was. */
static bool has_known_outputs(const struct key *key)
{
	const char *command, *dependencies = NULL;
	const char *object = split_output(key->steps.items[key->steps.count - 1], &command);

	LIST_EACH (const char, step, &key->steps)
		if (after_prefix(step, DEPENDENCY_STEP))
			dependencies = after_prefix(step, DEPENDENCY_STEP);
	return object && is_same_path(object, key->call->object) &&
	       is_same_path(dependencies, key->call->dependencies);
}

static const char *without_base_dir(const struct key *key, const char *text)
{
	const char *base = key->call->base_dir;

	return *base ? text_replace(text, path_join(base, ""), "") : text;
}

/* Less what differs between two runs, or two builders, of one compile. */
static const char *portable(const struct key *key, const char *text, bool is_placed)
{
	const char *stem = strstr(text, TEMPORARY_STEM), *temporary = getenv("TMPDIR");

	if (stem) {
		stem = format("%.*s", (int)strlen(TEMPORARY_STEM) + 8, stem);
		temporary = temporary && *temporary ? temporary : "/tmp";
		text = text_replace(text, format("%s/%s", temporary, stem), stem);
		text = text_replace(text, stem, TEMPORARY_STEM);
	}
	if (is_placed)
		return text;
	text = text_replace(text, format("--orig_src_path_name \"%s/", path_absolute(".")), "");
	return without_base_dir(key, text);
}

/* Which file a step's program is. ccache knows of neither NVCC_CCBIN nor the tools behind nvcc. */
static const char *identify_program(const struct key *key, const char *step)
{
	const char *name = text_replace(step, "\"", ""), *folders = getenv("PATH");
	struct stat status;

	if (*step == '"' && strchr(step + 1, '"')) {
		size_t quoted = strcspn(step + 1, "\"");

		name = text_copy(name, quoted + strcspn(name + quoted, " "));
	} else {
		name = text_copy(name, strcspn(name, " "));
	}
	LIST_EACH (const char, variable, &key->variables) {
		const char *value = strchr(variable, '=') + 1;

		name = text_replace(name, format("$%.*s/", (int)(value - 1 - variable), variable),
				    format("%s/", value));
		if (after_prefix(variable, "PATH="))
			folders = value;
	}

	const char *path = path_search(name, folders ? folders : "");

	if (!path || stat(path, &status) < 0)
		return "";
	return format("%lld %lld.%ld", (long long)status.st_size, (long long)status.st_mtime,
		      status.st_mtim.tv_nsec);
}

static bool add_commands(const struct key *key, bool is_placed)
{
	struct list lines = {0};

	list_add(&lines, is_placed ? path_absolute(".") : "");
	/* These shape the dependency file, and show in no step. */
	LIST_EACH (const struct word, word, &key->call->words->list)
		if (word->option && text_matches(word->option, "-M*|-*dependenc*"))
			LIST_ADD(&lines, word->option, word->value);
	LIST_EACH (const char, variable, &key->variables)
		if (!text_matches(variable, "PATH=*|LD_LIBRARY_PATH=*"))
			list_add(&lines, variable);
	LIST_EACH (const char, step, &key->steps)
		LIST_ADD(&lines, portable(key, step, is_placed), identify_program(key, step));
	return add_text(key, text_join(&lines, "\n"));
}

/* Only in line markers: anywhere else, a path is part of the program. */
static const char *with_relative_markers(const struct key *key, const char *source)
{
	if (!*key->call->base_dir)
		return source;

	struct list lines = {0};

	for (const char *at = source; *at;) {
		size_t length = strcspn(at, "\n");
		const char *line = text_copy(at, length);

		list_add(&lines, after_prefix(line, "# ") ? without_base_dir(key, line) : line);
		at += length + (at[length] == '\n');
	}
	return text_join(&lines, "\n");
}

static bool assembler_reads_files(const char *source)
{
	static const char include[] = ".include";

	for (const char *at = source; (at = strstr(at, include)); at++)
		if (strchr("\\\"", at[strlen(include) + strspn(at + strlen(include), " \t")]))
			return true;
	return strstr(source, ".incbin");
}

/* NULL if it fails, or if the text would end early, at a NUL in a literal. */
static const char *preprocess(const struct key *key, const char *command, char **warnings)
{
	char relocated[PATH_MAX], *printed;
	const char *shell =
		relocate_program(key->job->root, "/bin/sh", relocated) ? relocated : "/bin/sh";
	struct process process = box_process(key->job, shell, "sh");
	AUTO_CLOSE int output = memfd_create("preprocessed", 0);
	size_t size;

	LIST_ADD(&process.argv, "-c", format("%s -o %s", command, fd_path(output)));
	list_append(&process.env, &key->variables);
	if (output < 0 || !succeeds(process, &printed, warnings))
		return NULL;

	const char *source = fd_read(output, MOST_SOURCE_BYTES, &size);

	return source && size && strlen(source) == size ? source : NULL;
}

static bool add_preprocessed(struct key *key, const char *step, bool is_placed)
{
	const char *command, *file = split_output(step, &command);
	char *warnings;

	if (!file || !has_word(command, "-E"))
		return true;

	const char *source = preprocess(key, command, &warnings);

	list_add(&key->preprocessed, file);
	return source && !assembler_reads_files(source) &&
	       add_text(key, is_placed ? source : with_relative_markers(key, source)) &&
	       add_text(key, without_base_dir(key, warnings));
}

/* Guards against a release whose list has another form: its sources would be missing. */
static bool reads_preprocessed(const struct key *key, const char *step)
{
	LIST_EACH (const char, file, &key->preprocessed)
		if (strstr(step, format("\"%s\"", file)))
			return true;
	return false;
}

enum key_kind nvcc_key_write(const struct job *job, const struct nvcc_call *call, int fd)
{
	struct key key = {job, call, .fd = fd};

	if (words_find(call->words, UNCACHED_NVCC_OPTIONS, NULL) || !list_steps(&key) ||
	    any_step_has(&key, UNCACHED_STEP_WORDS) || !has_known_outputs(&key))
		return KEY_NONE;

	bool is_placed = any_step_has(&key, PLACED_STEP_WORDS), has_front_end = false;

	if (!add_commands(&key, is_placed))
		return KEY_NONE;
	LIST_EACH (const char, step, &key.steps) {
		if (!add_preprocessed(&key, step, is_placed))
			return KEY_NONE;
		if (!has_word(step, "--orig_src_file_name"))
			continue;
		if (!reads_preprocessed(&key, step))
			return KEY_NONE;
		has_front_end = true;
	}
	if (has_front_end)
		return KEY_WHOLE;
	return any_step_has(&key, "*" TEMPORARY_STEM "*.cu*|*cicc|*ptxas") ? KEY_NONE
									   : KEY_COMMANDS;
}
