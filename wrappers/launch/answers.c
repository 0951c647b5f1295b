#include "wrappers/launch/answers.h"

#include "wrappers/protocol/probes.h"

struct list rule_questions(const struct rule *rule)
{
	return text_split(rule->questions, "|");
}

struct list question_command(const struct job *job, const char *question)
{
	struct list arguments = text_split(question, " ");

	return job_box_command(job, &arguments);
}

/* Never NULL. */
static const char *read_answer(const struct job *job, size_t number)
{
	const char *path = format("%s" TOOLS_ANSWERS "/" ANSWER_NAME, job->entry->home,
				  (size_t)job->entry->index, number);
	const char *answer = file_read_text(path, MOST_ANSWER_BYTES + 1);

	return answer ? answer : "";
}

bool answer_is_agreed(const struct job *job, const char *question)
{
	struct list questions = rule_questions(job->rule);

	for (size_t i = 0; i < questions.count; i++)
		if (equal(questions.items[i], question))
			return *read_answer(job, i) == ANSWER_AGREED;
	return false;
}

static const char *answer_to_job(const struct job *job)
{
	const struct word *own = job->words.list.count == 1 ? job->words.list.items[0] : NULL;

	if (!own || !own->option || own->value)
		return "";

	struct list questions = rule_questions(job->rule);

	for (size_t i = 0; i < questions.count; i++) {
		struct list command = question_command(job, questions.items[i]);
		struct words words = words_read(job->rule->syntax, &command);

		if (words.list.count == 1 && words_find(&words, own->option, NULL))
			return read_answer(job, i);
	}
	return "";
}

static bool may_be_translated(void)
{
	static const char *const variables[] = {"LC_ALL", "LC_MESSAGES", "LANG"};

	TABLE_EACH (variable, variables) {
		const char *locale = getenv(*variable);

		if (locale && *locale)
			return !text_matches(locale, "C|C.*|POSIX|en_US*") || getenv("LANGUAGE");
	}
	return false;
}

/* The text holds for the program in its own place, under the name that it was asked by. */
static bool is_asked_alike(const struct job *job, const char *text)
{
	return !may_be_translated() && !(job->rule->prepare && *job->sysroot) &&
	       equal(path_absolute(job->path), path_absolute(job->entry->path)) &&
	       (!strstr(text, job->name) || equal(path_base(job_argv0(job)), job->name));
}

const char *answer_recorded(const struct job *job)
{
	const char *answer = job->rule->questions ? answer_to_job(job) : "";

	return *answer == ANSWER_KEPT && is_asked_alike(job, answer + 1) ? answer + 1 : NULL;
}

bool answer_is_known(const struct job *job)
{
	return *answer_to_job(job) == ANSWER_AGREED || answer_recorded(job);
}
