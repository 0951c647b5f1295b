/* The runner while the command runs. */
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "sandbox/processes.h"

enum { GRACE_SECONDS = 3, TICK_MILLISECONDS = 50, SYSCALL_PIDFD_OPEN = 434 };
enum { WATCH_CHANNEL, WATCH_SIGNALS, WATCH_CALLER, WATCH_TERMINAL, WATCHES = WATCH_TERMINAL + 2 };

static const struct {
	int number;
	bool for_group; /* as a terminal sends it */
} signals[] = {
	{SIGHUP, true},	  {SIGINT, true},   {SIGQUIT, true},  {SIGTSTP, true},
	{SIGTTIN, true},  {SIGTTOU, true},  {SIGCONT, true},  {SIGWINCH, true},
	{SIGTERM, false}, {SIGUSR1, false}, {SIGUSR2, false}, {SIGALRM, false},
};

struct supervisor {
	pid_t pairer; /* 0 while there is none */
	const struct sandbox *sandbox;
	struct outcome *outcome;
	struct terminal terminal;
	pid_t caller;	  /* 0 if the run is to outlive it */
	double deadline;  /* 0 for none */
	double next_look; /* for a process that reads the terminal */
	bool started, timed_out, was_interrupted;
};

void forwarded_signals(sigset_t *set)
{
	sigemptyset(set);
	TABLE_EACH (row, signals)
		sigaddset(set, row->number);
	/* So that a status descriptor without a reader does not end the run. */
	sigaddset(set, SIGPIPE);
}

static void report(const struct sandbox *sandbox, const char *line)
{
	if (sandbox->plan->status_fd >= 0)
		fd_write(sandbox->plan->status_fd, line, strlen(line));
}

static void report_start(const struct sandbox *sandbox, pid_t pid)
{
	const char *link = sandbox->plan->root_link;

	if (link && symlink(format("/proc/%d/root", pid), link) < 0)
		notice("warning: cannot make %s: %s", link, strerror(errno));
	report(sandbox,
	       format("{\"event\":\"start\",\"exec\":\"%s\",\"isolation\":\"%s\",\"pid\":%d}\n",
		      exec_mode_name(sandbox->modes.exec),
		      sandbox->modes.namespaces ? "namespace" : "none", pid));
}

/* A shell whose child exits after Ctrl-C, even with 130, takes it that the child has dealt with the
 * signal, and goes on with its script. This runs at exit, so that every verb cleans up first. */
static void end_as_interrupted(void)
{
	fflush(NULL);
	process_end_as(SIGINT);
}

static void finish(struct supervisor *self, int wait_status)
{
	struct outcome *outcome = self->outcome;

	if (self->was_interrupted && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGINT)
		atexit(end_as_interrupted);
	outcome->wait_status = wait_status;
	outcome->status = self->timed_out ? STATUS_TIMEOUT : exit_status_of(wait_status);
	report(self->sandbox,
	       format("{\"event\":\"exit\",\"status\":%d,\"signal\":%s,\"timed_out\":%s}\n",
		      outcome->status,
		      WIFSIGNALED(wait_status) ? format("%d", WTERMSIG(wait_status)) : "null",
		      self->timed_out ? "true" : "false"));
}

static void forward(struct supervisor *self, int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return;
	self->was_interrupted |= info.ssi_signo == SIGINT;
	if (terminal_takes_signal(&self->terminal, (int)info.ssi_signo))
		return;
	/* The terminal signals the whole group, so a command in it would get this one twice. */
	if (self->sandbox->plan->shares_session && info.ssi_code == SI_KERNEL)
		return;
	TABLE_EACH (row, signals)
		if (row->number == (int)info.ssi_signo)
			message_send(self->sandbox->channel, MESSAGE_SIGNAL,
				     row->for_group ? -row->number : row->number, -1);
}

static void check_clock_and_caller(struct supervisor *self, struct pollfd *caller)
{
	int channel = self->sandbox->channel;
	bool is_late = self->deadline > 0 && clock_seconds() >= self->deadline;

	if ((is_late && self->timed_out) || (self->caller && getppid() != self->caller)) {
		shutdown(channel, SHUT_WR);
		self->deadline = 0;
		self->caller = 0;
		caller->fd = -1;
	} else if (is_late) {
		notice("the command has run for %lld s, which is its --timeout",
		       (long long)self->sandbox->plan->limits.seconds);
		message_send(channel, MESSAGE_SIGNAL, -SIGTERM, -1);
		self->timed_out = true;
		self->deadline = clock_seconds() + GRACE_SECONDS;
	}
}

/* A stop signal would discard it, and the command would never be continued. */
static bool has_pending_continue(void)
{
	sigset_t pending;

	return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

/* Returns whether it has to be called again soon: no signal says that a running job was brought to
 * the foreground. */
static bool follow_job(struct supervisor *self)
{
	const struct sandbox *sandbox = self->sandbox;
	struct terminal *terminal = &self->terminal;
	bool is_behind = !sandbox->plan->shares_session && in_background();
	bool has_stand_in = terminal->master >= 0 && terminal->is_input_only;

	terminal_follow(terminal, !is_behind);
	if ((is_behind || terminal->leaves_input) && clock_seconds() >= self->next_look &&
	    !has_pending_continue()) {
		self->next_look = clock_seconds() + TICK_MILLISECONDS / 2e3;
		if (session_reads(sandbox->init,
				  has_stand_in ? sandbox->input_slave : STDIN_FILENO)) {
			terminal->leaves_input = false;
			if (is_behind)
				kill(0, SIGTTIN);
		}
	}
	return is_behind || has_stand_in;
}

/* Returns 1 at the end of the run. */
static int handle_message(struct supervisor *self, struct error *err)
{
	struct message message;

	if (!message_receive(self->sandbox->channel, &message)) {
		notice("the sandbox's first process was killed, which ends the run\n"
		       "see whether memory ran out, and try again");
		finish(self, SIGKILL);
		return 1;
	}
	switch (message.kind) {
	case MESSAGE_FAILED:
		*err = message.err;
		return -1;
	case MESSAGE_STARTED:
		if (!self->started)
			report_start(self->sandbox, message.pid);
		else
			self->deadline = 0; /* the shell after a failure has no time limit */
		self->started = true;
		return 0;
	case MESSAGE_TERMINAL:
		terminal_attach(&self->terminal, message.fds[0], false);
		return 0;
	case MESSAGE_PAIRING:
		self->pairer = pairer_start(self->sandbox->plan, message.fds[0]);
		return 0;
	case MESSAGE_STOPPED:
		terminal_restore(&self->terminal);
		kill(getpid(), SIGSTOP);
		return 0;
	default:
		*(self->sandbox->plan->returns_root ? &self->outcome->root
						    : &self->outcome->stats) = message.fds[0];
		finish(self, message.value);
		return 1;
	}
}

/* Under nohup a run is meant to outlive its caller. */
static pid_t caller_to_follow(void)
{
	struct sigaction on_hangup;

	sigaction(SIGHUP, NULL, &on_hangup);
	return on_hangup.sa_handler == SIG_IGN ? 0 : getppid();
}

int supervise(const struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	struct supervisor self = {.sandbox = sandbox,
				  .outcome = outcome,
				  .terminal = {.master = -1},
				  .caller =
					  sandbox->plan->outlives_caller ? 0 : caller_to_follow()};
	sigset_t forwarded;
	int result = 0;

	forwarded_signals(&forwarded);

	AUTO_CLOSE int signal_fd = signalfd(-1, &forwarded, SFD_CLOEXEC);
	AUTO_CLOSE int caller_fd =
		self.caller ? (int)syscall(SYSCALL_PIDFD_OPEN, self.caller, 0) : -1;
	struct pollfd watches[WATCHES] = {
		{sandbox->channel, POLLIN, 0}, {signal_fd, POLLIN, 0}, {caller_fd, POLLIN, 0}};

	if (signal_fd < 0)
		return fail_errno(err, "cannot watch for signals");
	if (sandbox->plan->limits.seconds)
		self.deadline = clock_seconds() + (double)sandbox->plan->limits.seconds;
	if (sandbox->input_master >= 0)
		terminal_attach(&self.terminal, sandbox->input_master, true);
	message_send(sandbox->channel, MESSAGE_GO, 0, -1);
	while (result == 0) {
		bool must_tick =
			follow_job(&self) || self.deadline > 0 || (self.caller && caller_fd < 0);

		terminal_watch(&self.terminal, &watches[WATCH_TERMINAL]);
		if (poll(watches, WATCHES, must_tick ? TICK_MILLISECONDS : -1) < 0)
			continue;
		terminal_relay(&self.terminal, &watches[WATCH_TERMINAL]);
		if (watches[WATCH_SIGNALS].revents)
			forward(&self, signal_fd);
		check_clock_and_caller(&self, &watches[WATCH_CALLER]);
		if (watches[WATCH_CHANNEL].revents)
			result = handle_message(&self, err);
	}
	terminal_detach(&self.terminal);
	if (self.pairer > 0 && kill(self.pairer, SIGKILL) == 0)
		process_wait(self.pairer);
	/* A signal that came too late for the command must not replace its status. */
	while (sigtimedwait(&forwarded, NULL, &(struct timespec){0}) > 0)
		continue;
	return result < 0 ? -1 : 0;
}
