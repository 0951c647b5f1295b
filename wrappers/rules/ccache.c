/* ccache passes nvcc through. It would hash only the device side of one architecture, and none of
 * the options from variables. Only its own settings change, which no other program reads: so the
 * rule can go by name, and serve a ccache that the build has installed. */
#include "wrappers/rules/family.h"

#define CCACHE_NAMES "ccache*"

/* Since ccache 4.8, KEY=VALUE may come before the compiler, and outranks the environment. */
static bool is_setting(const char *word)
{
	return text_matches(word, "[a-z]*=*") && word[strcspn(word, "/=")] == '=';
}

/* By its own name, or by that of any file on PATH that it may stand for. */
static bool is_named(const char *compiler, const char *patterns)
{
	LIST_EACH (const char, folder, text_split(getenv("PATH") ? getenv("PATH") : "/", ":")) {
		const char *found = compiler ? path_search(compiler, folder) : NULL;

		if (found && text_matches(path_base(path_absolute(found)), patterns))
			return true;
	}
	return compiler && text_matches(path_base(compiler), patterns);
}

static bool calls_nvcc(const struct list *own, const struct list *command)
{
	const char *compiler = list_argv(command)[0];

	LIST_EACH (const char, word, *own)
		if (is_named(after_prefix(word, "compiler="), "*nvcc*"))
			return true;
	/* A script of any name may be in front of it. */
	LIST_EACH (const char, word, *command)
		if (text_matches(word, "*.cu|cu|-x=cu|--x=cu") && !is_named(compiler, "*clang*"))
			return true;
	return is_named(compiler, "*nvcc*") || is_named(getenv("CCACHE_COMPILER"), "*nvcc*") ||
	       is_named(getenv("CCACHE_CC"), "*nvcc*");
}

static void pass_nvcc_through(struct job *job)
{
	static const struct syntax with_files = {.file = "@"};
	struct list own = {0};
	char **argv = list_argv(&job->argv);

	while (*argv &&
	       (text_matches(path_base(*argv), CCACHE_NAMES) || (own.count && is_setting(*argv))))
		list_add(&own, *argv++);
	if (!*argv || **argv == '-')
		return;

	struct list written = list_of((const char *const *)argv);
	/* A ccache that is turned off leaves @FILE to nvcc, which knows no such thing. */
	struct words words = words_read(&with_files, &written);
	struct list command = LIST_OF(*argv);

	words_write(&words, &command);
	if (!calls_nvcc(&own, &command))
		return;
	unsetenv("CCACHE_NODISABLE");
	setenv("CCACHE_DISABLE", "1", 1);
	if (own.count && is_setting(own.items[own.count - 1]))
		list_add(&own, "disable=true");
	list_append(&own, command);
	job->argv = own;
}

const struct rule ccache_rules[] = {
	{CCACHE_NAMES, .is_harmless = true, .prepare = pass_nvcc_through},
	{0},
};
