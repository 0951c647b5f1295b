#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/status.h"

enum { MOST_OUTPUT = 1 << 28 };

int exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? STATUS_SIGNAL + WTERMSIG(wait_status)
					: WEXITSTATUS(wait_status);
}

bool process_has_crashed(int wait_status)
{
	int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT;
}

sigset_t signal_set(const int *numbers)
{
	sigset_t set;

	sigemptyset(&set);
	for (; *numbers; numbers++)
		sigaddset(&set, *numbers);
	return set;
}

void signals_block_all(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
}

void process_end_as(int wait_status)
{
	if (WIFSIGNALED(wait_status)) {
		sigset_t fatal = SIGNAL_SET(WTERMSIG(wait_status));

		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		signal(WTERMSIG(wait_status), SIG_DFL);
		sigprocmask(SIG_UNBLOCK, &fatal, NULL);
		kill(getpid(), WTERMSIG(wait_status));
	}
	_exit(exit_status_of(wait_status));
}

int process_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return STATUS_FAILED;
	return exit_status_of(status);
}

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void exec_child(const struct process *process, int output, int errors)
{
	char **argv = list_argv(&process->argv);
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	LIST_EACH (char, setting, process->env)
		putenv(setting);
	if ((process->reads_input || dup2(nothing, STDIN_FILENO) >= 0) &&
	    (process->reports_progress ? dup2(STDERR_FILENO, STDOUT_FILENO) >= 0
				       : !process->output || dup2(output, STDOUT_FILENO) >= 0) &&
	    (!process->errors || dup2(errors, STDERR_FILENO) >= 0) &&
	    (!process->folder || chdir(process->folder) == 0))
		execvp(argv[0], argv);
}

static void collect(int fd, char **text)
{
	if (text && !(*text = fd_read_back(fd, MOST_OUTPUT, NULL)))
		*text = allocate(1);
}

int process_run(const struct process *process, struct error *err)
{
	const char *name = list_argv(&process->argv)[0];
	AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
	AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
	bool together = process->output == process->errors;
	int ends[2], code = 0;

	if (output < 0 || errors < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return fail_errno(err, "cannot run %s", name);

	AUTO_CLOSE int failure = ends[0];
	pid_t pid = fork();

	if (pid == 0) {
		exec_child(process, output, together ? output : errors);
		code = errno;
		fd_write(ends[1], &code, sizeof(code));
		_exit(STATUS_NOT_FOUND);
	}
	fd_close(&ends[1]);
	if (pid < 0)
		return fail_errno(err, "cannot run %s", name);

	int status = process_wait(pid);

	if (read(failure, &code, sizeof(code)) == sizeof(code)) {
		errno = code;
		return fail_errno(err, "cannot run %s", name);
	}
	collect(output, process->output);
	if (!together)
		collect(errors, process->errors);
	return status;
}
