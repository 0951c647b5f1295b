#include "wrappers/rules.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

enum { MOST_RESPONSE_BYTES = 1 << 26, MOST_RESPONSE_DEPTH = 8 };

static const struct rule *const rules[] = {
	&rule_gcc_driver, &rule_clang,	    &rule_gcc_proper, &rule_collect2, &rule_linker,
	&rule_binutils,	  &rule_nvcc,	    &rule_nvlink,     &rule_cudafe,   &rule_cicc,
	&rule_cmake,	  &rule_pkg_config, &rule_sort,
};

const struct rule *rule_for(const char *name)
{
	TABLE_EACH (rule, rules)
		if (text_matches(name, (*rule)->names))
			return *rule;
	return NULL;
}

static void add_word(struct list *words, const char *word, int depth)
{
	const char *text = *word == '@' && depth < MOST_RESPONSE_DEPTH
				   ? file_read(AT_FDCWD, word + 1, MOST_RESPONSE_BYTES, NULL)
				   : NULL;
	struct list inner = text_split(text ? text : "", " \t\r\n\"'");

	if (!text)
		list_add(words, word);
	LIST_EACH (const char, piece, &inner)
		add_word(words, piece, depth + 1);
}

struct list job_words(const struct job *job)
{
	struct list words = {0};

	for (size_t i = 1; i < job->argv.count; i++)
		add_word(&words, job->argv.items[i], 0);
	return words;
}

const char *job_find_word(const struct job *job, const char *patterns)
{
	struct list words = job_words(job);

	LIST_EACH (const char, word, &words)
		if (text_matches(word, patterns))
			return word;
	return NULL;
}

void job_prepend(struct job *job, const struct list *arguments)
{
	struct list argv = {0};

	list_add(&argv, job->argv.count ? job->argv.items[0] : job->path);
	list_append(&argv, arguments);
	for (size_t i = 1; i < job->argv.count; i++)
		list_add(&argv, job->argv.items[i]);
	job->argv = argv;
}
