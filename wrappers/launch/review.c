/* Running a compiler so that its run can be taken back. Only the last run's output is shown. */

#include "wrappers/job/streams.h"
#include "wrappers/launch/launch.h"
#include "wrappers/protocol/shim.h"
#include "wrappers/protocol/step_outputs.h"
#include "wrappers/qemu/emulator.h"

#define STANDARD_INPUT "-|/dev/stdin|/dev/fd/0|/proc/self/fd/0"

const char *job_against_review(const struct job *job)
{
	LIST_EACH (const struct word, input, words_inputs(&job->words, "*"))
		if (!text_matches(input->value, STANDARD_INPUT) &&
		    S_ISFIFO(path_mode(input->value)))
			return "its input is a pipe, which could not be read a second time";
	return NULL;
}

const char *job_read_output(const struct job *job, const char *path)
{
	if (path && outputs_find(job->log, path) >= 0)
		path = fd_path(outputs_find(job->log, path));
	if (!path || !S_ISREG(path_mode(path)))
		return NULL;
	return file_read_text(path, SIZE_MAX / 4);
}

static int rewrite(int fd, const char *text)
{
	return fd < 0 || ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0
		       ? -1
		       : fd_write(fd, text, strlen(text));
}

/* An unobserved run may follow, and reads the file itself. */
void job_write_output(struct job *job, const char *path, const char *text)
{
	int copy = outputs_find(job->log, path);
	AUTO_CLOSE int fd = job->log && !equal(path, fd_path(STDOUT_FILENO))
				    ? outputs_open_real(path)
				    : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || fd_write(fd, text, strlen(text)) < 0 ||
	    (copy >= 0 && rewrite(copy, text) < 0))
		error_set(&job->failure, errno, "cannot write %s", path);
}

static bool target_libm_agrees(const struct job *job)
{
	const struct shim_report *report = job->report;

	if (!report->call_count)
		return true;

	struct list command = job_guest_command(job);
	AUTO_CLOSE int calls = memfd_create("calls", MFD_CLOEXEC);

	if (!command.count || calls < 0 ||
	    fd_write(calls, report->calls, report->call_count * sizeof(*report->calls)) < 0 ||
	    lseek(calls, 0, SEEK_SET) < 0)
		return false;

	pid_t pid = fork();

	if (pid == 0) {
		dup2(calls, STDIN_FILENO);
		execve(command.items[0], list_argv(&command), (char *[]){NULL});
		_exit(1);
	}
	return pid > 0 && process_wait(pid) == 0;
}

struct shim_report *job_new_report(void)
{
	void *report = mmap(NULL, sizeof(struct shim_report), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return report == MAP_FAILED ? NULL : report;
}

void job_give_to_qemu(struct job *job, const char *reason)
{
	job->how = HOW_QEMU;
	job->why = reason;
	if (job->log) {
		log_unfit(job->log, "it was emulated");
		outputs_forget(job->log);
		job->log = NULL;
	}
	job_record(job, STATS_TAKEN, format("%s: %s", job->name, reason), 0, 0);
}

/* Why the twin's run does not stand, or NULL. */
static const char *against_run(const struct job *job, int status)
{
	const struct shim_report *report = job->report;

	if (report->wants_qemu)
		return *report->reason ? text_copy(report->reason,
						   strnlen(report->reason, sizeof(report->reason)))
				       : "its twin came to an operation that is otherwise on Arm";
	if (process_has_crashed(status))
		return "its twin crashed";
	if (job->rule->may_fail_alone && status && WIFEXITED(status))
		return "its twin failed";
	return target_libm_agrees(job) ? NULL : "it folds math to another last bit than Arm's libm";
}

/* A terminal has had the messages of an earlier run. It lacks only an end that is another. */
static int finish_on_terminal(const struct job *job, bool has_shown_failure, int status)
{
	if (has_shown_failure != (status != 0))
		return has_shown_failure
			       ? dprintf(STDERR_FILENO,
					 "crossbox: only the twin of %s had those errors\n",
					 job->name)
			       : 0;
	return ftruncate(STDERR_FILENO, 0);
}

static int run_until_accepted(struct job *job, job_reviewer *review, struct streams *streams,
			      struct error *err)
{
	for (bool was_shown = false, has_shown_failure = false;;) {
		pid_t pid;

		job->report->call_count = 0;
		job->report->lists_inputs = job->lists_inputs;

		int status = job_run(job, &pid, err);

		if (status < 0)
			return -1;

		const char *reason = job->how == HOW_TWIN ? against_run(job, status) : NULL;

		if (reason) {
			job_give_to_qemu(job, reason);
		} else if (status != 0 || !review || review(job, pid)) {
			if (was_shown && finish_on_terminal(job, has_shown_failure, status) < 0)
				break;
			return status;
		}
		if (!job->report->wants_qemu && isatty(STDERR_FILENO)) {
			was_shown = true;
			has_shown_failure = status && WIFEXITED(status);
		}
		if ((was_shown && streams_hold_errors(streams) < 0) || streams_rewind(streams) < 0)
			break;
	}
	return fail_errno(err, "cannot hold back the output of %s", job->path);
}

int job_run_reviewed(struct job *job, job_reviewer *review, struct error *err)
{
	struct streams streams;

	if (job_against_review(job) || (job->how != HOW_TWIN && !review))
		return job_exec(job, err);
	job->report = job_new_report();
	if (!job->report ||
	    streams_hold(&streams, words_inputs(&job->words, STANDARD_INPUT).count) < 0)
		return fail_errno(err, "cannot hold back the output of %s", job->path);

	int status = run_until_accepted(job, review, &streams, err);

	if (streams_release(&streams) < 0 && status == 0)
		return fail_errno(err, "cannot write the output of %s", job->path);
	if (job->failure.code)
		*err = job->failure;
	if (status < 0 || job->failure.code)
		return -1;
	process_end_as(status);
}
