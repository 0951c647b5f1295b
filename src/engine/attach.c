/* Running a program in a container, with the caller's streams, terminal and signals. */
#include <sys/signalfd.h>

#include "base/packet.h"
#include "engine/internal.h"
#include "sandbox/terminal.h"

enum { WATCH_AGENT, WATCH_SIGNALS, WATCH_TERMINAL, WATCHES = WATCH_TERMINAL + 2 };

static int command_file(const struct program_start *start)
{
	AUTO_CLOSE int fd = memfd_create("command", MFD_CLOEXEC);
	struct list texts = LIST_OF(start->folder);

	list_append(&texts, start->env);
	list_add(&texts, "");
	list_append(&texts, start->argv);
	return fd_write_block(fd, &texts) < 0 || lseek(fd, 0, SEEK_SET) < 0 ? -1 : fd_take(&fd);
}

/* A detached shell lives on only if its input never ends, as a FIFO's does that it writes to. */
static int open_input(const struct container *container, const struct program_start *start)
{
	const char *fifo = path_join(container->folder, "input");

	if (start->is_detached && (start->reads || start->has_terminal))
		return mkfifo(fifo, 0600) < 0 && errno != EEXIST ? -1
								 : open(fifo, O_RDWR | O_CLOEXEC);
	return start->reads ? dup(STDIN_FILENO) : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static int open_output(const struct container *container, const struct program_start *start, int fd)
{
	if (!start->is_detached)
		return dup(fd);
	return open(start->verb == AGENT_START ? container_log(container, fd) : "/dev/null",
		    O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static int send_request(const struct container *container, int connection,
			const struct program_start *start)
{
	struct agent_request request = {start->verb,
					.has_terminal = start->has_terminal && !start->is_detached,
					.uid = start->user ? start->user->uid : AGENT_SAME_ID,
					.gid = start->user ? start->user->gid : AGENT_SAME_ID,
					.seconds = (uint32_t)start->seconds};
	const int fds[] = {open_input(container, start),
			   open_output(container, start, STDOUT_FILENO),
			   open_output(container, start, STDERR_FILENO), command_file(start)};

	ioctl(STDIN_FILENO, TIOCGWINSZ, &request.size);

	int result = packet_send(connection, &request, sizeof(request), fds, COUNT_OF(fds));

	TABLE_EACH (fd, fds)
		fd_close(fd);
	return result;
}

static int watch_signals(void)
{
	sigset_t set = SIGNAL_SET(SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH);

	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC);
}

static void pass_signal(int signals, int connection, struct terminal *terminal)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info) ||
	    terminal_takes_signal(terminal, (int)info.ssi_signo))
		return;

	const struct agent_request request = {AGENT_SIGNAL, .signal = (int)info.ssi_signo};

	packet_send(connection, &request, sizeof(request), NULL, 0);
}

/* Until the agent has something to say. */
static void relay(int connection, int signals, int master, bool reads)
{
	struct pollfd watches[WATCHES] = {{connection, POLLIN, 0}, {signals, POLLIN, 0}};
	struct terminal terminal = {.master = -1};

	if (master >= 0)
		terminal_attach(&terminal, master, false);
	while (!watches[WATCH_AGENT].revents) {
		terminal_follow(&terminal, reads && !in_background());
		terminal_watch(&terminal, &watches[WATCH_TERMINAL]);
		if (poll(watches, WATCHES, -1) < 0)
			continue;
		terminal_relay(&terminal, &watches[WATCH_TERMINAL]);
		if (watches[WATCH_SIGNALS].revents)
			pass_signal(signals, connection, &terminal);
	}
	terminal_detach(&terminal);
}

static int refused(const struct container *container, int code, struct error *err)
{
	if (code == EBUSY)
		return fail(err,
			    "the container %s is running already\nuse `docker exec` to join it",
			    container->name);
	if (code == ESRCH)
		return fail(err, "the container %s is not running\nstart it with `docker start`",
			    container->name);
	error_set(err, code, "cannot start a process in the container %s", container->name);
	return -1;
}

int container_run(const struct container *container, const struct program_start *start,
		  struct error *err)
{
	AUTO_CLOSE int connection = agent_connect(container, err), signals = watch_signals();
	struct agent_reply reply;
	int master;

	if (connection < 0)
		return -1;
	if (send_request(container, connection, start) < 0)
		return fail_errno(err, "cannot hand the command to the container %s",
				  container->name);
	if (agent_await(container, connection, &reply, &master, err) < 0)
		return -1;
	if (reply.refusal == EBUSY && start->is_detached)
		return 0;
	if (reply.refusal)
		return refused(container, reply.refusal, err);
	if (start->is_detached)
		return 0;
	relay(connection, signals, master, start->reads);
	/* A container that is removed while it runs takes its agent with it. */
	if (agent_await(container, connection, &reply, NULL, IGNORED) < 0)
		return STATUS_SIGNAL + SIGKILL;
	if (reply.has_timed_out)
		notice("the container has run for %lld s, which is its --timeout",
		       (long long)start->seconds);
	return reply.status;
}

const char *container_log(const struct container *container, int stream)
{
	return format("%s/log-%d", container->folder, stream);
}
