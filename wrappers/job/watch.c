/* Staying behind as a program's parent, for the work that follows its end. */
#include <sys/prctl.h>
#include <time.h>

#include "wrappers/job/job.h"
#include "wrappers/protocol/pairs.h"

/* Of all the process's threads; getrusage would add what its children used. The clock can be read
 * until the process is reaped. */
static unsigned long long own_microseconds(pid_t pid)
{
	struct timespec used;
	clockid_t clock;
	uint64_t user, system;

	if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
		return (unsigned long long)used.tv_sec * 1000000 +
		       (unsigned long long)used.tv_nsec / 1000;

	const char *text = file_read_text(format("/proc/%d/stat", pid), 4096);
	struct list fields = text_split(text && strrchr(text, ')') ? strrchr(text, ')') : "", " ");

	if (fields.count > 13 && parse_number(fields.items[12], UINT32_MAX, &user) &&
	    parse_number(fields.items[13], UINT32_MAX, &system))
		return (user + system) * 1000000 / (uint64_t)sysconf(_SC_CLK_TCK);
	return 0;
}

void job_record(const struct job *job, const char *how, const char *name, double wall,
		double processor)
{
	if (!job->settings->stats)
		return;

	const char *line = format("%.0f %.0f %s %s\n", wall * 1e6, processor * 1e6, how,
				  text_replace(name, "\n", "?"));
	AUTO_CLOSE int fd =
		open(path_join(job->run_folder, RUN_STATS), O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd >= 0)
		fd_write(fd, line, strlen(line));
}

void job_count_emulated(const struct job *job)
{
	char process[16] = "";

	if (!job->is_counted || prctl(PR_GET_NAME, process) < 0)
		return;

	const char *line = text_replace(
		format("%d\t%s\t%s\t%.400s", getpid(), process, job->name, job->why), "\n", " ");
	AUTO_CLOSE int fd =
		open(path_join(job->run_folder, RUN_EMULATED), O_WRONLY | O_APPEND | O_CLOEXEC);

	line = format("%s\n", line);
	if (fd >= 0)
		fd_write(fd, line, strlen(line));
}

static void relay_until_end(pid_t child, const sigset_t *relayed)
{
	for (;;) {
		siginfo_t info = {0};
		int signal = sigwaitinfo(relayed, &info);

		/* What the terminal sends has reached the child too. */
		if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL)
			kill(child, signal);
		info.si_pid = 0;
		if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
		    info.si_pid)
			return;
	}
}

pid_t job_watch(const struct job *job, int *wait_status, struct error *err)
{
	const sigset_t relayed =
		SIGNAL_SET(SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD);
	double began = clock_seconds();
	sigset_t before;

	sigprocmask(SIG_BLOCK, &relayed, &before);

	void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();

	if (child < 0)
		return fail_errno(err, "cannot start %s", job->path);
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	} else {
		relay_until_end(child, &relayed);
		if (job->settings->stats)
			job_record(job, how_name(job->how),
				   job->task ? format("%s:%s", job->name, job->task) : job->name,
				   clock_seconds() - began, (double)own_microseconds(child) / 1e6);
		waitpid(child, wait_status, 0);
	}
	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return child;
}
