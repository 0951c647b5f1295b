/* The first process inside: it prepares, starts the command, and outlives all it starts. */
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "sandbox/processes.h"

struct init {
	struct sandbox *sandbox;
	struct tracer tracer;
	int children; /* a signalfd */
	int stats;
	int pairing; /* the listener, until the runner has it; else -1 */
	struct emulated emulated;
	pid_t command;
	int wait_status;
	bool is_ready, was_told_to_end;
};

static int enter_box(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	if (sandbox->modes.namespaces)
		return namespaces_prepare(sandbox, err) < 0 || network_open(sandbox, err) < 0
			       ? -1
			       : root_enter(sandbox, err);
	sandbox->root = is_outside(plan) ? root_source(sandbox) : "";
	sandbox->run_folder = sandbox->own_folder = folder_make_temporary("crossbox-");
	if (sandbox->own_folder)
		return is_mapped(sandbox) ? map_make(sandbox, err) : 0;
	error_set(err, errno, "cannot make a temporary folder");
	return advise(err, "set TMPDIR to a folder that can be written");
}

/* For every user in the box to read, whatever the caller's umask. */
static int fill_run_folder(struct init *init, struct error *err)
{
	struct environment *given = &init->sandbox->environment;
	mode_t mask = umask(0);

	given->folder = init->sandbox->run_folder;
	given->folder_in_box = is_mapped(init->sandbox) ? TOOLS_RUN : given->folder;
	given->sees_host = is_mapped(init->sandbox);

	init->pairing = pairer_listen(init->sandbox);

	bool has_failed = run_folder_fill(given->folder, &init->sandbox->plan->settings,
					  &init->stats, &init->emulated, err) < 0 ||
			  certificates_provide(given, err) < 0 || git_provide(given, err) < 0 ||
			  pip_provide(given, err) < 0 || gpu_provide(init->sandbox, err) < 0;

	umask(mask);
	return has_failed ? -1 : 0;
}

/* Out of the caller's session, kill(0) and the terminal's ioctls do not reach it. The scheduler
 * may weigh a session as a whole, so the new one is made as nice as we are. */
static void leave_session(void)
{
	int niceness = getpriority(PRIO_PROCESS, 0);

	setsid();
	if (niceness > 0)
		file_write(AT_FDCWD, "/proc/self/autogroup", format("%d", niceness), 0);
}

static int prepare(struct init *init, struct error *err)
{
	struct sandbox *sandbox = init->sandbox;
	sigset_t child = SIGNAL_SET(SIGCHLD);

	signals_block_all();
	init->children = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
	if (init->children < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return fail_errno(err, "cannot watch for children");
	if (!sandbox->plan->shares_session)
		leave_session();
	boundary_find(sandbox);
	if (enter_box(sandbox, err) < 0)
		return -1;
	if (sandbox->run_folder && fill_run_folder(init, err) < 0)
		return -1;
	if ((is_interposed(sandbox) && map_write(sandbox, err) < 0) ||
	    boundary_check_start(sandbox, err) < 0)
		return -1;
	init->tracer = (struct tracer){sandbox->root, sandbox->run_folder,
				       .dispatcher = format("%s" TOOLS_DISPATCHER, sandbox->root)};
	/* We hold descriptors of the host, and /proc must not offer them to the command. */
	prctl(PR_SET_DUMPABLE, 0);
	if (privileges_drop(sandbox, err) < 0)
		return -1;
	return sandbox->plan->settings.has_cache ? cache_server_start(sandbox, err) : 0;
}

/* Only before the first command: the shell after a failure starts at once. */
static int wait_for_runner(struct init *init, struct error *err)
{
	struct message message;

	if (init->is_ready)
		return 0;
	init->is_ready = true;
	message_send(init->sandbox->channel, MESSAGE_READY, 0, -1);
	if (!message_receive(init->sandbox->channel, &message))
		return fail(err, "the runner has gone");
	return 0;
}

/* The child is held at `gate` until it is traced and the runner has had its say. */
static int start(struct init *init, const struct list *argv, bool with_terminal, struct error *err)
{
	struct sandbox *sandbox = init->sandbox;
	AUTO_CLOSE int master = -1, slave = -1, gate = -1;
	char byte = 0;

	if (with_terminal &&
	    terminal_open(!sandbox->starts_in_background, &master, &slave, err) < 0)
		return -1;
	init->command = tracer_fork(&gate, err);
	if (init->command < 0)
		return -1;
	if (init->command == 0)
		command_main(sandbox, argv, slave);
	if (!with_terminal && !sandbox->plan->shares_session)
		setpgid(init->command, init->command);
	/* With no tracer that could yet be refused, the runner wakes while the child starts. */
	if (!is_traced(sandbox) && wait_for_runner(init, err) < 0)
		return -1;
	/* Its byte says that it can be traced. It is taken in any case: closing a socket with
	 * unread data resets the connection, and the child's read would then fail with ECONNRESET.
	 */
	if (read(gate, &byte, 1) != 1)
		return fail(err, "the command's process was killed before it started\ntry again");
	if (is_traced(sandbox)) {
		if (tracer_attach(init->command, err) < 0)
			return refuse(sandbox, FEATURE_PTRACE, err);
		if (wait_for_runner(init, err) < 0)
			return -1;
	}
	if (with_terminal)
		message_send(sandbox->channel, MESSAGE_TERMINAL, 0, master);
	return fd_write(gate, &byte, 1);
}

/* True once the command has ended. */
static bool reap(struct init *init)
{
	struct signalfd_siginfo drained;
	int status;

	while (read(init->children, &drained, sizeof(drained)) < 0 && errno == EINTR)
		continue;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;) {
		if (!WIFSTOPPED(status)) {
			tracer_forget(&init->tracer, pid);
			init->wait_status = status;
			if (pid == init->command)
				return true;
		} else if ((!is_traced(init->sandbox) ||
			    tracer_resume(&init->tracer, pid, status)) &&
			   pid == init->command) {
			message_send(init->sandbox->channel, MESSAGE_STOPPED, 0, -1);
		}
	}
	return false;
}

static void pass_signal(struct init *init, int signal)
{
	int number = abs(signal);

	if (signal > 0 || kill(-init->command, number) < 0)
		kill(init->command, number);
	if (number == SIGHUP || signal == SIGTERM)
		init->was_told_to_end = true;
}

static void wait_for_command(struct init *init)
{
	struct pollfd watches[] = {{init->children, POLLIN, 0},
				   {init->sandbox->channel, POLLIN, 0},
				   {init->sandbox->broker, POLLIN, 0},
				   {init->pairing, POLLIN, 0}};
	double sampled = clock_seconds();
	struct message message;

	for (;;) {
		if (poll(watches, COUNT_OF(watches), SAMPLE_MILLISECONDS) < 0)
			continue;
		if (clock_seconds() - sampled >= SAMPLE_MILLISECONDS / 1e3) {
			emulated_sample(&init->emulated);
			sampled = clock_seconds();
		}
		if (watches[3].revents) {
			message_send(init->sandbox->channel, MESSAGE_PAIRING, 0, init->pairing);
			close(init->pairing);
			watches[3].fd = init->pairing = -1;
		}
		if (watches[0].revents && reap(init))
			return;
		if (watches[2].revents)
			broker_serve(init->sandbox);
		if (!watches[1].revents)
			continue;
		if (!message_receive(init->sandbox->channel, &message)) {
			init->wait_status = SIGKILL;
			init->was_told_to_end = true;
			return;
		}
		pass_signal(init, message.value);
	}
}

static int run_command(struct init *init, struct error *err)
{
	const struct plan *plan = init->sandbox->plan;

	if (start(init, &plan->argv, plan->has_terminal, err) < 0)
		return -1;
	wait_for_command(init);

	int failure = init->wait_status;

	if (!failure || !plan->shell.count || init->was_told_to_end)
		return 0;
	notice("the command failed with status %d; this shell is in the state that it left",
	       exit_status_of(failure));
	if (start(init, &plan->shell, isatty(STDIN_FILENO), err) < 0)
		return -1;
	wait_for_command(init);
	init->wait_status = failure;
	return 0;
}

void init_main(struct sandbox *sandbox)
{
	struct init init = {.sandbox = sandbox, .stats = -1, .pairing = -1, .emulated.log = -1};
	struct error err = {0};
	int result = prepare(&init, &err) < 0 ? -1 : run_command(&init, &err);

	descendants_end(sandbox->modes.own_proc);
	if (sandbox->plan->notices >= 0)
		dup2(sandbox->plan->notices, STDERR_FILENO);
	if (run_folder_report(sandbox->run_folder, exit_status_of(init.wait_status)))
		init.wait_status = W_EXITCODE(STATUS_FAILED, 0);
	if (!sandbox->plan->is_quiet)
		emulated_report(&init.emulated);
	if (result == 0 && WIFEXITED(init.wait_status) &&
	    boundary_report(sandbox, init.wait_status) && !init.wait_status)
		init.wait_status = W_EXITCODE(STATUS_FAILED, 0);
	if (sandbox->own_folder)
		tree_remove(AT_FDCWD, sandbox->own_folder, IGNORED);
	if (result < 0)
		message_fail(sandbox->channel, sandbox->refused, &err);
	else
		message_send(sandbox->channel, MESSAGE_ENDED, init.wait_status,
			     sandbox->plan->returns_root ? open("/", O_PATH) : init.stats);
	_exit(0);
}
