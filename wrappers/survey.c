#include "wrappers/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/status.h"
#include "base/text.h"
#include "wrappers/rules/family.h"

enum { MOST_ANSWER_BYTES = 1 << 20, MOST_SECONDS = 60 };

static const char *read_back(int fd)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? NULL : fd_read(fd, MOST_ANSWER_BYTES, NULL);
}

struct reply survey_run(struct job job, enum how how, int (*start)(struct job *, struct error *))
{
	AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
	AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
	pid_t child = output < 0 || errors < 0 ? -1 : fork();

	if (child == 0) {
		struct error err = {0};

		dup2(output, STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		setrlimit(RLIMIT_FSIZE,
			  &(struct rlimit){16 * MOST_ANSWER_BYTES, 16 * MOST_ANSWER_BYTES});
		setrlimit(RLIMIT_CORE, &(struct rlimit){0});
		alarm(MOST_SECONDS);
		job.how = how;
		start(&job, &err);
		_exit(error_report(&err));
	}

	struct reply reply = {.status = child < 0 ? STATUS_FAILED : process_wait(child)};

	reply.output = read_back(output);
	reply.errors = read_back(errors);
	return reply;
}

struct list survey_command(const struct job *job, const struct list *arguments)
{
	struct list command = {0};

	list_add(&command, job->path);
	LIST_EACH (const char, argument, arguments)
		list_add(&command, after_prefix(argument, TOOLS_FOLDER)
					   ? format("%s%s", job->root, argument)
					   : argument);
	return command;
}

static struct list command_of(const struct job *job, const char *question)
{
	struct list arguments = text_split(question, " ");

	return survey_command(job, &arguments);
}

static const char *compare(const struct job *job)
{
	struct reply foreign = survey_run(*job, HOW_QEMU, job_exec),
		     twin = survey_run(*job, HOW_TWIN, job_exec);

	if (foreign.status == 0 && twin.status == 0 && equal(foreign.output, twin.output) &&
	    equal(foreign.errors, twin.errors))
		return format("%c", ANSWER_AGREED);
	if (foreign.status == 0 && foreign.output && !strstr(foreign.output, job->path) &&
	    equal(foreign.errors, ""))
		return format("%c%s", ANSWER_KEPT, foreign.output);
	return format("%c", ANSWER_UNUSABLE);
}

int survey_find_pair(struct job *job, const char *program, struct error *err)
{
	job->path = job->file = format("%s%s", job->root, program);
	job->argv = (struct list){0};
	if (job_decide(job, err) < 0)
		return -1;
	return job->entry && job->entry->twin ? 0 : fail(err, "%s has no twin", job->path);
}

int survey_ask(const struct job *box, char **orders, struct error *err)
{
	for (; orders[0] && orders[1] && orders[2]; orders += 3) {
		struct job job = *box;

		if (survey_find_pair(&job, orders[0], err) < 0)
			return -1;
		job.is_surveyed = true;

		struct list questions = rule_questions(job.rule);
		uint64_t number;

		if (!parse_number(orders[1], 99, &number) || number >= questions.count)
			return fail(err, "%s has no question %s", job.path, orders[1]);
		job.argv = command_of(&job, questions.items[number]);
		job.words = words_read(job.rule->syntax, &job.argv);
		if (file_write(AT_FDCWD, orders[2], compare(&job), 0644) < 0)
			return fail_errno(err, "cannot write %s", orders[2]);
	}
	return 0;
}

/* Never NULL. */
static const char *read_answer(const struct job *job, size_t number)
{
	const char *path = format("%s" TOOLS_ANSWERS "/" ANSWER_NAME, job->root,
				  (size_t)(job->entry - job->table->entries), number);
	const char *answer = file_read(AT_FDCWD, path, MOST_ANSWER_BYTES + 1, NULL);

	return answer ? answer : "";
}

bool survey_agrees(const struct job *job, const char *question)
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
		struct list command = command_of(job, questions.items[i]);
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
	       equal(path_absolute(job->path), path_absolute(job_path(job, job->entry->path))) &&
	       (!strstr(text, job->name) || equal(path_base(job_argv0(job)), job->name));
}

const char *survey_answer(const struct job *job)
{
	const char *answer = job->rule->questions ? answer_to_job(job) : "";

	return *answer == ANSWER_KEPT && is_asked_alike(job, answer + 1) ? answer + 1 : NULL;
}

bool survey_serves(const struct job *job)
{
	return *answer_to_job(job) == ANSWER_AGREED || survey_answer(job);
}
