#include "wrappers/protocol/agent.h"

#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "base/packet.h"
#include "wrappers/dispatch/dispatch.h"

enum { MOST_CLIENTS = 512, MOST_COMMAND = 1 << 24, COMMAND_FD = 3, GRACE_SECONDS = 3 };
enum { WATCH_LIFELINE, WATCH_CHILDREN, WATCH_LISTENER, FIRST_CLIENT };

struct agent {
	struct pollfd watches[FIRST_CLIENT + MOST_CLIENTS];
	pid_t awaited[FIRST_CLIENT + MOST_CLIENTS]; /* by each client; 0 for none */
	pid_t main;
	struct agent_reply now;
	bool is_late;
};

static int exec_program(int command, struct error *err)
{
	size_t size = 0;
	char *at = fd_read(command, MOST_COMMAND, &size), *end = at + size;
	struct list argv = {0};

	if (!at)
		return fail_errno(err, "cannot read the command");
	folder_make(at);
	if (chdir(at) < 0)
		return fail_errno(err, "cannot enter %s", at);
	setenv("PWD", at, 1);
	for (at += strlen(at) + 1; at < end && *at; at += strlen(at) + 1)
		putenv(at);
	for (at++; at < end; at += strlen(at) + 1)
		list_add(&argv, at);

	const char *name = argv.count ? argv.items[0] : "",
		   *path = path_search(name, getenv("PATH"));

	if (path)
		execv(path, list_argv(&argv));
	/* The dispatcher runs what the kernel would not, or else can say why. */
	if (path && (errno == ENOEXEC || errno == ENOENT)) {
		struct list dispatched = LIST_OF(TOOLS_DISPATCHER, "--run", path);

		list_append(&dispatched, argv);
		execv(TOOLS_DISPATCHER, list_argv(&dispatched));
	}
	error_set(err, errno, "cannot run %s in the container", name);
	err->status = err->code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return -1;
}

/* Where only one id is mapped, a user namespace below gives that one another number. */
static int become(uid_t uid, gid_t gid, struct error *err)
{
	const char *users = format("%u %u 1", uid, geteuid()),
		   *groups = format("%u %u 1", gid, getegid());

	if (uid == AGENT_SAME_ID || (uid == geteuid() && gid == getegid()))
		return 0;
	if (setgroups(0, NULL) == 0 && setgid(gid) == 0 && setuid(uid) == 0)
		return 0;
	if (unshare(CLONE_NEWUSER) == 0 &&
	    file_write(AT_FDCWD, "/proc/self/uid_map", users, 0) == 0 &&
	    file_write(AT_FDCWD, "/proc/self/gid_map", groups, 0) == 0)
		return 0;
	return fail_errno(err,
			  "cannot become the user %u:%u in the container\n"
			  "give --user to `docker run` instead",
			  uid, gid);
}

static _Noreturn void start_program(const struct agent_request *request, const int *fds, int master)
{
	struct error err = {0};

	setsid();

	/* The first terminal that a session opens becomes its own. */
	int terminal = master < 0 ? -1 : open(ptsname(master), O_RDWR | O_CLOEXEC);

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(terminal < 0 ? fds[fd] : terminal, fd);
	sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
	if (become(request->uid, request->gid, &err) == 0)
		exec_program(fds[COMMAND_FD], &err);
	_exit(error_report(&err));
}

static void answer(const struct agent *agent, size_t client, struct agent_reply reply, int fd)
{
	packet_send(agent->watches[client].fd, &reply, sizeof(reply), &fd, fd >= 0);
}

static void refuse(const struct agent *agent, size_t client, int code)
{
	answer(agent, client, (struct agent_reply){agent->now.state, .refusal = code}, -1);
}

static int open_terminal(const struct winsize *size)
{
	AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (master < 0 || unlockpt(master) < 0 || ioctl(master, TIOCSWINSZ, size) < 0)
		return -1;
	return fd_take(&master);
}

static void start(struct agent *agent, size_t client, const struct agent_request *request,
		  const int *fds)
{
	bool is_main = request->verb == AGENT_START;

	if (is_main == (agent->now.state == AGENT_RUNNING)) {
		refuse(agent, client, is_main ? EBUSY : ESRCH);
		return;
	}

	AUTO_CLOSE int master = request->has_terminal ? open_terminal(&request->size) : -1;
	/* A master reads as ended while no slave is open, so the child inherits this one. */
	AUTO_CLOSE int slave =
		master < 0 ? -1 : open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	pid_t pid = request->has_terminal && slave < 0 ? -1 : fork();

	if (pid == 0)
		start_program(request, fds, master);
	if (pid < 0) {
		refuse(agent, client, errno);
		return;
	}
	agent->awaited[client] = pid;
	if (is_main) {
		agent->main = pid;
		agent->now.state = AGENT_RUNNING;
		agent->is_late = false;
		alarm(request->seconds);
	}
	answer(agent, client, agent->now, master);
}

static void carry_out(struct agent *agent, size_t client, const struct agent_request *request,
		      const int *fds)
{
	pid_t own = agent->awaited[client];

	if (request->verb == AGENT_START || request->verb == AGENT_EXEC) {
		start(agent, client, request, fds);
	} else if (request->verb == AGENT_WAIT && agent->main) {
		agent->awaited[client] = agent->main;
	} else if (request->verb == AGENT_SIGNAL && own) {
		kill(request->signal == SIGINT ? -own : own, request->signal);
	} else {
		AUTO_CLOSE int root =
			request->verb == AGENT_ROOT ? open("/", O_PATH | O_CLOEXEC) : -1;

		if (request->verb == AGENT_SIGNAL && agent->main)
			kill(agent->main, request->signal);
		answer(agent, client, agent->now, root);
	}
}

static void serve_client(struct agent *agent, size_t client)
{
	struct agent_request request;
	int fds[PACKET_MOST_FDS];

	if (packet_receive(agent->watches[client].fd, &request, sizeof(request), fds)) {
		carry_out(agent, client, &request, fds);
	} else {
		close(agent->watches[client].fd);
		agent->watches[client].fd = -1;
		agent->awaited[client] = 0;
	}
	TABLE_EACH (fd, fds)
		fd_close(fd);
}

static void accept_client(struct agent *agent)
{
	AUTO_CLOSE int fd = accept4(agent->watches[WATCH_LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);

	for (size_t i = FIRST_CLIENT; fd >= 0 && i < COUNT_OF(agent->watches); i++)
		if (agent->watches[i].fd < 0)
			agent->watches[i] = (struct pollfd){fd_take(&fd), POLLIN, 0};
}

/* As in Docker, the end of the main process is that of all others. */
static void report_end(struct agent *agent, pid_t pid, int status)
{
	bool is_main = pid == agent->main;

	if (is_main) {
		descendants_end(false);
		alarm(0);
		agent->main = 0;
		status = agent->is_late ? STATUS_TIMEOUT : status;
		agent->now = (struct agent_reply){AGENT_EXITED, .status = status};
	}
	for (size_t i = FIRST_CLIENT; i < COUNT_OF(agent->watches); i++) {
		bool is_its = agent->awaited[i] == pid;

		if (!agent->awaited[i] || !(is_its || is_main))
			continue;
		agent->awaited[i] = 0;
		answer(agent, i,
		       (struct agent_reply){agent->now.state,
					    .status = is_its ? status : STATUS_SIGNAL + SIGKILL,
					    .has_timed_out = is_its && is_main && agent->is_late},
		       -1);
	}
}

static void reap(struct agent *agent)
{
	struct signalfd_siginfo signal;
	int status;

	if (read(agent->watches[WATCH_CHILDREN].fd, &signal, sizeof(signal)) < 0)
		return;
	if (signal.ssi_signo == SIGALRM && signal.ssi_code == SI_KERNEL && agent->main) {
		kill(-agent->main, agent->is_late ? SIGKILL : SIGTERM);
		agent->is_late = true;
		alarm(GRACE_SECONDS);
	}
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
		report_end(agent, pid, exit_status_of(status));
}

/* poll refuses more than the limit on open files, which --ulimit may have lowered. */
static size_t watches_in_use(struct agent *agent)
{
	size_t count = COUNT_OF(agent->watches);

	while (agent->watches[count - 1].fd < 0)
		agent->watches[--count].revents = 0;
	return count;
}

int agent_serve(int listener, int lifeline)
{
	struct agent *agent = NEW(struct agent);
	sigset_t child = SIGNAL_SET(SIGCHLD, SIGALRM);

	signals_block_all();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	fcntl(listener, F_SETFD, FD_CLOEXEC);
	fcntl(lifeline, F_SETFD, FD_CLOEXEC);
	TABLE_EACH (watch, agent->watches)
		*watch = (struct pollfd){-1, POLLIN, 0};
	agent->watches[WATCH_LIFELINE].fd = lifeline;
	agent->watches[WATCH_LISTENER].fd = listener;
	agent->watches[WATCH_CHILDREN].fd = signalfd(-1, &child, SFD_CLOEXEC);
	if (agent->watches[WATCH_CHILDREN].fd < 0)
		return STATUS_FAILED;
	while (poll(agent->watches, watches_in_use(agent), -1) >= 0 || errno == EINTR) {
		if (agent->watches[WATCH_LIFELINE].revents)
			return 0;
		if (agent->watches[WATCH_CHILDREN].revents)
			reap(agent);
		for (size_t i = FIRST_CLIENT; i < COUNT_OF(agent->watches); i++)
			if (agent->watches[i].revents)
				serve_client(agent, i);
		if (agent->watches[WATCH_LISTENER].revents)
			accept_client(agent);
	}
	return STATUS_FAILED;
}
