/* Running a job for what it prints. */
#include <sys/resource.h>

#include "wrappers/launch/answers.h"
#include "wrappers/launch/launch.h"

enum { MOST_SECONDS = 60 };

struct reply job_capture(struct job job, enum how how, int (*start)(struct job *, struct error *))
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

	int status = child < 0 ? STATUS_FAILED : process_wait(child);

	return (struct reply){status, fd_read_back(output, MOST_ANSWER_BYTES, NULL),
			      fd_read_back(errors, MOST_ANSWER_BYTES, NULL)};
}
