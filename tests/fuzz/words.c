/* A tool's command line, a word a line, as its family reads it and as its rules change it. After a
 * form feed comes the text of the option file %, and after another that of the file &. */
#include "folder.h"

#include "base/text.h"
#include "wrappers/rules/family.h"

/* Each slash leads here, so that no input names a file of this machine. */
#define NOWHERE "/usr/include/no-such-folder/"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc, (void)argv;
	enter_own_folder();
	return setenv("LD_LIBRARY_PATH", "/lib", 1);
}

/* A file that names itself would take most of the time, and a unit test has that case. */
static void write_option_files(char *rest)
{
	const char *outer = strsep(&rest, "\f");

	outer = text_replace(outer ? outer : "", "%", "");
	rest = text_replace(text_replace(rest ? rest : "", "%", ""), "&", "");
	REQUIRE(file_write(AT_FDCWD, "%", outer, 0644) == 0);
	REQUIRE(file_write(AT_FDCWD, "&", rest, 0644) == 0);
}

static const char *reading_of(const struct words *words)
{
	struct list shown = {0};

	LIST_EACH (const struct word, word, words->list)
		LIST_ADD(&shown, word->option ? word->option : "input",
			 word->value ? word->value : "no value");
	return text_join(&shown, "\f");
}

/* A rule that edits one word has all of them written anew, and the program must read the same. */
static void check_words(const struct job *job)
{
	const struct syntax *syntax = job->rule->syntax;
	struct list written = {0};

	LIST_EACH (const struct word, word, job->words.list) {
		REQUIRE(word->texts[0] && (word->option || word->value));
		REQUIRE(!word->value ||
			has_suffix(word->texts[word->texts[1] != NULL], word->value));
	}
	list_add(&written, job->name);
	words_write(&job->words, &written);
	if (job->words.unreadable)
		return;

	struct words again = words_read(syntax, &written);
	const char *line = text_join(&job->argv, "\f");

	REQUIRE(equal(reading_of(&again), reading_of(&job->words)));
	if (!syntax->bundles && !strpbrk(line, "%&") && !strstr(line, "-opt"))
		REQUIRE(equal(text_join(&written, "\f"), line));
}

static void apply_rule(struct job *job)
{
	const struct rule *rule = job->rule;
	struct list arguments = {0};

	if (rule->prepare)
		rule->prepare(job);

	bool is_emulated = rule->against_twin && rule->against_twin(job);

	/* A compiler's would start qemu. */
	if (!is_emulated && rule->adjust_twin && !rule->folding_function)
		rule->adjust_twin(job);
	job_add_arguments(job, &arguments);
	REQUIRE(arguments.count >= job->first.count + job->last.count);
	unsetenv("COMPILER_PATH");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct table table;
	struct job job = {.root = NOWHERE, .sysroot = NOWHERE, .path = NOWHERE, .table = &table};
	char *rest = text_replace(text_copy((const char *)data, size), "/", NOWHERE);

	for (char *line = strsep(&rest, "\f"); line;)
		list_add(&job.argv, strsep(&line, "\n"));
	write_option_files(rest);
	job.entry = &(struct entry){.path = NOWHERE, .traits = size % 2, .home = NOWHERE};
	job.settings = &(struct run_settings){0};
	job.program.arch = arch_named("aarch64");
	job.name = list_argv(&job.argv)[0];
	job.rule = family_rule(job.name);
	if (job.rule->syntax) {
		job.words = words_read(job.rule->syntax, &job.argv);
		check_words(&job);
	}
	apply_rule(&job);
	memory_release();
	return 0;
}
