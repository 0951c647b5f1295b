/* The first process of a foreign container, and the parent of one that `exec` adds. */
#include <seccomp.h>
#include <sys/capability.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#include "base/packet.h"
#include "runtime/internal.h"
#include "sandbox/processes.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/protocol/pairs.h"

struct init {
	const char *run_folder;
	uint64_t own_capabilities;
	sigset_t mask; /* the command's */
	bool traces;
	int stats;
	struct tracer tracer;
	struct emulated emulated;
};

static void drop_own_capabilities(const struct init *init)
{
	cap_t set = cap_get_proc();
	bool has_failed = !set;

	for (cap_value_t each = 0; set && each < cap_max_bits(); each++)
		if (init->own_capabilities >> each & 1)
			has_failed |= prctl(PR_CAPBSET_DROP, each) |
				      cap_set_flag(set, CAP_EFFECTIVE, 1, &each, CAP_CLEAR) |
				      cap_set_flag(set, CAP_PERMITTED, 1, &each, CAP_CLEAR);
	if (has_failed || (init->own_capabilities && cap_set_proc(set) < 0)) {
		notice("cannot drop the tracer's capabilities: %m");
		_exit(STATUS_FAILED);
	}
}

static int stop_at_execs(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
	seccomp_rule_add(filter, SCMP_ACT_TRACE(0), SCMP_SYS(execve), 0);
	seccomp_rule_add(filter, SCMP_ACT_TRACE(0), SCMP_SYS(execveat), 0);
	errno = -seccomp_load(filter);
	return errno ? -1 : 0;
}

/* In a group of its own, so that a signal to its group does not come back from us. */
static _Noreturn void become(const struct init *init, char **argv)
{
	bool has_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp();
	struct error err = {0};

	if (setpgid(0, 0) == 0 && has_terminal)
		tcsetpgrp(STDIN_FILENO, getpgrp());
	drop_own_capabilities(init);
	sigprocmask(SIG_SETMASK, &init->mask, NULL);
	if (!init->traces || stop_at_execs() == 0)
		execvp(argv[0], argv);
	error_set(&err, errno, "cannot run %s in the container", argv[0]);
	err.status = err.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	_exit(error_report(&err));
}

/* `input` is -1 for ours. The child is held until it is traced. */
static pid_t start(const struct init *init, char **argv, int input, struct error *err)
{
	AUTO_CLOSE int gate = -1;
	char byte = 0;
	pid_t child = tracer_fork(&gate, err);

	if (child < 0)
		return -1;
	if (child == 0) {
		if (input >= 0)
			dup2(input, STDIN_FILENO);
		become(init, argv);
	}
	if (read(gate, &byte, 1) == 1 && init->traces && tracer_attach(child, err) < 0)
		return advise(
			err,
			"let the container's seccomp profile allow ptrace, or give it a user namespace");
	return fd_write(gate, &byte, 1) < 0 ? fail_errno(err, "cannot start %s", argv[0]) : child;
}

/* Returns the exit status of `command`; with -1 for that, 0 once no process is left. */
static int await(struct init *init, pid_t command)
{
	const struct timespec tick = {.tv_nsec = SAMPLE_MILLISECONDS * 1000000L};
	double sampled = clock_seconds();
	sigset_t all;
	int status;
	pid_t pid;

	sigfillset(&all);
	for (;;) {
		while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
			if (WIFSTOPPED(status)) {
				tracer_resume(&init->tracer, pid, status);
				continue;
			}
			tracer_forget(&init->tracer, pid);
			if (pid == command)
				return exit_status_of(status);
		}
		if (pid < 0)
			return 0;

		int signal = sigtimedwait(&all, NULL, init->emulated.log < 0 ? NULL : &tick);

		if (signal > 0 && signal != SIGCHLD && command > 0)
			kill(command, signal);
		if (init->emulated.log >= 0 &&
		    clock_seconds() - sampled >= SAMPLE_MILLISECONDS / 1e3) {
			emulated_sample(&init->emulated);
			sampled = clock_seconds();
		}
	}
}

static int run(struct init *init, char **argv, int input, struct error *err)
{
	pid_t command = start(init, argv, input, err);

	return command < 0 ? -1 : await(init, command);
}

static int start_cache_server(const struct init *init, int keeper, struct error *err)
{
	struct list argv = LIST_OF(init->tracer.dispatcher);
	pid_t server = cache_server_fork(init->run_folder, keeper, &argv, err);

	if (server)
		return server < 0 ? -1 : close(keeper);
	drop_own_capabilities(init);
	execve(argv.items[0], list_argv(&argv), (char *[]){NULL});
	_exit(STATUS_FAILED);
}

static bool has_network(void)
{
	const char *routes = file_read_text("/proc/net/route", 1 << 20);
	const char *others = file_read_text("/proc/net/if_inet6", 1 << 20);

	return text_split(routes, "\n").count > 1 || text_split(others, "\n").count > 1;
}

static int tell(int outside, enum report report, const int *fds, size_t count)
{
	return packet_send(outside, &(char){(char)report}, 1, fds, count);
}

static int prepare(struct init *init, int outside, struct briefing *briefing, struct error *err)
{
	const struct run_settings *settings = &briefing->settings;
	const char *folder = init->run_folder;
	int fds[PACKET_MOST_FDS];

	if (!packet_receive(outside, briefing, sizeof(*briefing), fds))
		return fail(err,
			    "the part of crossbox outside the container has ended\n"
			    "check that its cache can be reached, and make the container anew");
	if (briefing->has_binfmt)
		mkdir(path_join(folder, RUN_BINFMT), 0755);

	mode_t mask = umask(0);
	AUTO_CLOSE int pairing = settings->may_ask ? packet_open(folder, RUN_PAIRING, true) : -1;

	if (run_folder_fill(folder, settings, &init->stats, &init->emulated, err) < 0)
		return -1;
	if (tell(outside, REPORT_STARTED, (int[]){STDERR_FILENO, pairing}, pairing < 0 ? 1 : 2) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	LIST_EACH (const char, name, tree_names(AT_FDCWD, path_join(folder, RUN_DRIVER)))
		if (gpu_write_stand_in(folder, name, format("%s/" RUN_DRIVER "/%s", folder, name),
				       err) < 0)
			return -1;
	if (settings->has_cache && start_cache_server(init, fds[0], err) < 0)
		return -1;
	umask(mask);
	return 0;
}

/* A container without a network downloads nothing once its command has started. */
static int pair_ahead(struct init *init, int outside, struct error *err)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	if (run(init, (char *[]){(char *)init->tracer.dispatcher, SURVEY_OPTION, "/", NULL},
		nothing, err) < 0)
		return -1;
	unlink(path_join(init->run_folder, RUN_PAIRING));
	return tell(outside, REPORT_NO_NETWORK, NULL, 0);
}

static bool has_binfmt(const struct init *init)
{
	return path_exists(path_join(init->run_folder, RUN_BINFMT));
}

static int run_main(struct init *init, char **argv, struct error *err)
{
	AUTO_CLOSE int outside = packet_open(init->run_folder, RUN_OUTSIDE, false);
	struct briefing briefing;
	int none[PACKET_MOST_FDS];

	if (prepare(init, outside, &briefing, err) < 0)
		return -1;
	init->traces = !has_binfmt(init);
	if (briefing.settings.may_ask && !has_network() && pair_ahead(init, outside, err) < 0)
		return -1;

	AUTO_CLOSE int input = briefing.opens_shell ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
	int status = run(init, argv, input, err);

	if (status > 0 && briefing.opens_shell) {
		notice("the step failed with status %d; this shell is in the state that it left",
		       status);
		run(init, (char *[]){"/bin/sh", "-i", NULL}, -1, IGNORED);
	}
	if (status < 0)
		return -1;
	if (run_folder_report(init->run_folder, status))
		status = STATUS_FAILED;
	emulated_report(&init->emulated);
	if (tell(outside, status ? REPORT_FAILED : REPORT_SUCCEEDED, &init->stats,
		 init->stats >= 0 && !briefing.prints_stats) == 0)
		packet_receive(outside, &(char){0}, 1, none);
	if (briefing.prints_stats)
		stats_print(init->stats);
	return status;
}

/* What the command leaves running needs its tracer, which therefore is a child that may outlast us.
 */
static int run_joined(struct init *init, char **argv, struct error *err)
{
	int ends[2], status = STATUS_FAILED;
	pid_t command = -1;

	init->traces = !has_binfmt(init);
	if (!init->traces)
		become(init, argv);
	if (pipe2(ends, O_CLOEXEC) < 0 || (command = fork()) < 0)
		return fail_errno(err, "cannot start a process");
	if (command == 0) {
		status = run(init, argv, -1, err);
		status = status < 0 ? error_report(err) : status;
		fd_write(ends[1], &status, sizeof(status));
		kill(getppid(), SIGCHLD);
		for (int fd = 0; fd <= STDERR_FILENO; fd++)
			close(fd);
		_exit(await(init, -1));
	}
	close(ends[1]);

	sigset_t all;

	sigfillset(&all);
	while (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) == 0) {
		int signal = sigwaitinfo(&all, NULL);

		if (signal > 0 && signal != SIGCHLD)
			kill(command, signal);
	}
	return read(ends[0], &status, sizeof(status)) < 0 ? STATUS_FAILED : status;
}

int init_run(char **argv, struct error *err)
{
	const char *folder = path_folder(argv[0]);
	struct init init = {folder, strtoull(argv[2], NULL, 10), .emulated.log = -1,
			    .tracer = {"", folder,
				       .dispatcher = path_join(path_folder(folder),
							       path_base(TOOLS_DISPATCHER))}};

	sigprocmask(SIG_BLOCK, NULL, &init.mask);
	signals_block_all();
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_CHILD_SUBREAPER, equal(argv[1], INIT_OPTION));
	return (equal(argv[1], INIT_OPTION) ? run_main : run_joined)(&init, argv + 3, err);
}

/* A kernel before 6.7 refuses the mount. Init then finds no folder, and traces. */
int init_hook(char **argv)
{
	const char *own = link_read(AT_FDCWD, "/proc/self/ns/user");
	const char *folder = format("%s" TOOLS_RUN "/" RUN_BINFMT, argv[3]);

	if (!own || equal(own, argv[4]) || chroot(argv[2]) < 0)
		return 0;
	if (binfmt_make(folder) < 0 ||
	    binfmt_fill(folder, format("%s" TOOLS_DISPATCHER, argv[3]), false) < 0) {
		umount(folder);
		rmdir(folder);
	}
	return 0;
}
