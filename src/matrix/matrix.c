#include "matrix/matrix.h"

#include <sys/prctl.h>

#include "box/places.h"
#include "run/launch.h"

#define COPY_REMEDY "each box needs a copy of the working folder; --scratch says where"
#define LOGS_REMEDY "give --logs a folder that can be written"

enum { GRACE_SECONDS = 5 };

struct schedule {
	const struct matrix *matrix;
	const char *snapshot;
	sigset_t fatal, awaited, caller_mask;
	size_t running;
	int signal; /* the one that interrupted us */
};

static _Noreturn void exec_job(const struct schedule *self, const struct box_job *job, int log)
{
	const struct matrix *matrix = self->matrix;
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	struct list argv = {0};

	if (matrix->launcher)
		LIST_ADD(&argv, "/bin/sh", "-c", format("exec %s \"$@\"", matrix->launcher),
			 "--launcher");
	LIST_ADD(&argv, installed_runner(), "matrix", JOB_OPTION, job->folder, job->box);
	list_add_all(&argv, (const char *const *)matrix->arguments);
	/* Another machine may have another idea of the default. */
	setenv("CROSSBOX_STORE", store_folder(), 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigprocmask(SIG_SETMASK, &self->caller_mask, NULL);
	if (dup2(nothing, STDIN_FILENO) >= 0 && dup2(log, STDOUT_FILENO) >= 0 &&
	    dup2(log, STDERR_FILENO) >= 0)
		execv(argv.items[0], list_argv(&argv));
	notice("cannot run %s: %s", (char *)argv.items[0], strerror(errno));
	_exit(STATUS_FAILED);
}

/* The last job takes the snapshot itself. */
static int make_copy(const struct schedule *self, const struct box_job *job, struct error *err)
{
	const struct list *jobs = &self->matrix->jobs;
	const char *copy = path_join(job->folder, JOB_COPY);

	if (job != jobs->items[jobs->count - 1])
		return copy_from_snapshot(self->snapshot, copy, &self->fatal, err);
	if (folder_make(job->folder) < 0 || rename(self->snapshot, copy) < 0)
		return fail_errno(err, "cannot make %s", copy);
	return 0;
}

static int start_job(struct schedule *self, struct box_job *job, struct error *err)
{
	AUTO_CLOSE int log =
		open(job->log, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (log < 0)
		return fail_errno(err, "cannot write %s\n" LOGS_REMEDY, job->log);
	if (make_copy(self, job, err) < 0)
		return advise(err, COPY_REMEDY);

	pid_t pid = fork();

	if (pid == 0)
		exec_job(self, job, log);
	if (pid < 0)
		return fail_errno(err, "cannot start the job of %s", job->box);
	job->pid = pid;
	self->running++;
	return 0;
}

static void finish_job(struct box_job *job, int wait_status)
{
	const char *seconds = file_read_text(path_join(job->folder, JOB_SECONDS), 64);

	job->pid = 0;
	job->status = exit_status_of(wait_status);
	job->seconds = seconds ? strtod(seconds, NULL) : 0;
	if (seconds) /* else it stays JOB_ERROR */
		job->result = job->status ? JOB_FAILED : JOB_PASSED;
	if (!seconds && !job->status)
		job->first_error = "the launcher did not wait for the job; use one that does";
	else if (job->status && !(job->first_error = log_first_error(job->log)))
		job->first_error = format("exit status %d, and no output", job->status);
	tree_remove(AT_FDCWD, job->folder, IGNORED);
}

/* False if `patience` ran out first; NULL waits without end. */
static bool await_event(struct schedule *self, const struct timespec *patience)
{
	int number = sigtimedwait(&self->awaited, NULL, patience), wait_status;
	bool is_late = number < 0 && errno == EAGAIN;

	if (number > 0 && number != SIGCHLD)
		self->signal = number;
	LIST_EACH (struct box_job, job, self->matrix->jobs) {
		if (job->pid && waitpid(job->pid, &wait_status, WNOHANG) > 0) {
			finish_job(job, wait_status);
			self->running--;
		}
	}
	return !is_late;
}

/* SIGTERM whatever we got: srun answers a single SIGINT with a report and goes on. */
static void end_jobs(struct schedule *self)
{
	for (int number = SIGTERM; self->running; number = SIGKILL) {
		LIST_EACH (const struct box_job, job, self->matrix->jobs)
			if (job->pid)
				kill(job->pid, number);
		while (self->running && await_event(self, &(struct timespec){GRACE_SECONDS, 0}))
			continue;
	}
}

static int run_jobs(struct schedule *self, struct error *err)
{
	const struct matrix *matrix = self->matrix;
	size_t count = matrix->jobs.count, next = 0;
	size_t by_default = matrix->launcher ? count : 1;
	size_t at_once = matrix->at_once ? (size_t)matrix->at_once : by_default;

	if (copy_take_snapshot(matrix->workspace, self->snapshot, matrix->logs, &self->fatal, err) <
	    0)
		return advise(err, COPY_REMEDY);
	while (!self->signal && (next < count || self->running)) {
		if (next == count || self->running == at_once)
			await_event(self, NULL);
		else if (start_job(self, matrix->jobs.items[next++], err) < 0)
			return -1;
	}
	return 0;
}

static void block_signals(struct schedule *self)
{
	static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct sigaction action;

	sigemptyset(&self->fatal);
	TABLE_EACH (number, fatal)
		if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&self->fatal, *number);
	self->awaited = self->fatal;
	sigaddset(&self->awaited, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &self->awaited, &self->caller_mask);
}

static void plan_jobs(struct matrix *matrix, const char *scratch)
{
	struct list logs = {0};

	LIST_EACH (const char, box, matrix->boxes)
		list_add(&matrix->jobs,
			 MAKE(struct box_job, .box = box,
			      .folder = format("%s/%zu", scratch, matrix->jobs.count),
			      .log = path_join(matrix->logs, log_name(box, &logs))));
}

int matrix_run(struct matrix *matrix, struct error *err)
{
	const char *logs = matrix->logs ? matrix->logs : folder_make_temporary("crossbox-logs-");
	struct schedule self = {.matrix = matrix};
	struct error removal;
	const char *scratch;

	if (!logs || folder_make(logs) < 0)
		return fail_errno(err, "cannot make a folder for the logs\n" LOGS_REMEDY);
	matrix->logs = path_absolute(logs);
	block_signals(&self);
	/* A launcher's machines have to see the working folder, so that is known to be shared. */
	if (copy_make_scratch(!matrix->scratch && matrix->launcher ? "." : matrix->scratch,
			      &scratch, err) < 0)
		return -1;
	self.snapshot = path_join(scratch, "snapshot");
	plan_jobs(matrix, scratch);

	int result = run_jobs(&self, err);

	end_jobs(&self);
	if (tree_remove(AT_FDCWD, scratch, &removal) < 0)
		notice("warning: %s is left behind: %s", scratch, removal.text);
	if (self.signal) {
		notice("interrupted; the logs so far are in %s", matrix->logs);
		process_end_as(self.signal);
	}
	sigprocmask(SIG_SETMASK, &self.caller_mask, NULL);
	return result;
}

size_t matrix_count(const struct matrix *matrix, enum job_result result)
{
	size_t count = 0;

	LIST_EACH (const struct box_job, job, matrix->jobs)
		count += job->result == result;
	return count;
}
