/* Putting a rule's questions to a program and to its twin: see wrappers/launch/answers.h. */
#include "wrappers/dispatch/dispatch.h"

static const char *compare(const struct job *job)
{
	struct reply foreign = job_capture(*job, HOW_QEMU, job_exec),
		     twin = job_capture(*job, HOW_TWIN, job_exec);

	if (foreign.status == 0 && twin.status == 0 && equal(foreign.output, twin.output) &&
	    equal(foreign.errors, twin.errors))
		return format("%c", ANSWER_AGREED);
	if (foreign.status == 0 && foreign.output && !strstr(foreign.output, job->path) &&
	    equal(foreign.errors, ""))
		return format("%c%s", ANSWER_KEPT, foreign.output);
	return format("%c", ANSWER_UNUSABLE);
}

int job_find_pair(struct job *job, const char *program, struct error *err)
{
	job->path = job->file = format("%s%s", job->root, program);
	job->argv = (struct list){0};
	if (job_decide(job, err) < 0)
		return -1;
	return job->entry && job->entry->twin ? 0 : fail(err, "%s has no twin", job->path);
}

int questions_ask(struct job *box, struct error *err)
{
	for (char **orders = list_argv(&box->argv); orders[0] && orders[1] && orders[2];
	     orders += 3) {
		struct job job = *box;

		if (job_find_pair(&job, orders[0], err) < 0)
			return -1;
		job.is_questioned = true;

		struct list questions = rule_questions(job.rule);
		uint64_t number;

		if (!parse_number(orders[1], 99, &number) || number >= questions.count)
			return fail(err, "%s has no question %s", job.path, orders[1]);
		job.argv = question_command(&job, questions.items[number]);
		job.words = words_read(job.rule->syntax, &job.argv);
		if (file_write(AT_FDCWD, orders[2], compare(&job), 0644) < 0)
			return fail_errno(err, "cannot write %s", orders[2]);
	}
	return 0;
}
