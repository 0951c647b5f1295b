/* The process that stays outside a container, until its init ends. */
#include <sys/socket.h>

#include "base/packet.h"
#include "run/launch.h"
#include "runtime/internal.h"
#include "sandbox/processes.h"

enum { CHECK_MILLISECONDS = 2000 };

/* The runtime's caller waits for its pipes to close. Our own descriptors hold the store's views. */
static void let_go(void)
{
	LIST_EACH (const char, name, tree_names(AT_FDCWD, "/proc/self/fd")) {
		int fd = (int)strtol(name, NULL, 10);

		if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
			close(fd);
	}

	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(nothing, fd);
	if (setsid() < 0 || chdir("/") < 0)
		_exit(STATUS_FAILED);
}

/* A container may wait for long before it is started, or be deleted instead. */
static int await_init(const struct runc_call *call, pid_t runtime, int listener)
{
	while (poll(&(struct pollfd){listener, POLLIN, 0}, 1, CHECK_MILLISECONDS) <= 0) {
		if (kill(runtime, 0) == 0)
			continue;

		json_auto_t *state = runc_state(call);

		if (!state || equal(json_text(state, "status"), "stopped"))
			return -1;
	}
	return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

static void take_results(const struct orders *orders, bool has_failed, int stats)
{
	if (!orders->build)
		return;

	AUTO_CLOSE int all = open(path_join(orders->build, BUILD_STATS),
				  O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (stats >= 0)
		fd_copy(stats, all);
	if (has_failed)
		file_write(AT_FDCWD, path_join(orders->build, BUILD_FAILED), "", 0600);
}

static void serve(int init, const struct plan *plan, const struct orders *orders)
{
	struct pollfd watches[] = {{init, POLLIN, 0}, {-1, POLLIN, 0}};
	int fds[PACKET_MOST_FDS];
	pid_t pairer = -1;
	char report;

	if (!packet_receive(init, &report, 1, fds))
		return;
	dup2(fds[0], STDERR_FILENO);
	close(fds[0]);
	watches[1].fd = fds[1];
	for (;;) {
		if (poll(watches, COUNT_OF(watches), -1) > 0 && watches[1].revents) {
			pairer = pairer_start(plan, watches[1].fd);
			watches[1].fd = -1;
		}
		if (!watches[0].revents)
			continue;

		bool is_there = packet_receive(init, &report, 1, fds);

		if (pairer > 0 && kill(pairer, SIGKILL) == 0)
			process_wait(pairer);
		fd_close(&watches[1].fd);
		pairer = watches[1].fd = -1;
		if (!is_there)
			return;
		if (report != REPORT_NO_NETWORK) {
			take_results(orders, report == REPORT_FAILED, fds[0]);
			return;
		}
	}
}

static void attend(int init, struct plan *plan, struct orders *orders)
{
	struct briefing briefing = {plan->settings, orders->has_binfmt,
				    orders->stats && !orders->build, orders->opens_shell};

	if (init < 0 || cache_begin(&orders->cache, plan, IGNORED) < 0 ||
	    packet_send(init, &briefing, sizeof(briefing), &plan->cache_keeper,
			plan->settings.has_cache) < 0)
		return;
	if (plan->settings.has_cache)
		close(plan->cache_keeper);
	serve(init, plan, orders);
	packet_send(init, "", 1, NULL, 0);
}

int outside_start(const struct runc_call *call, const struct bundle *bundle, struct plan *plan,
		  struct orders *orders, struct error *err)
{
	const char *socket = path_join(bundle->folder, BUNDLE_SOCKET);
	pid_t runtime = getpid();

	unlink(socket);

	int listener = packet_open(bundle->folder, BUNDLE_SOCKET, true);

	/* The container's user can be any. The bundle's own mode keeps the host's users out. */
	if (listener < 0 || chmod(socket, 0666) < 0)
		return fail_errno(
			err, "cannot make %s\nthe runtime has to be able to write in the bundle",
			socket);

	pid_t child = fork();

	if (child == 0 && (child = fork()) != 0)
		_exit(child < 0);
	if (child != 0) {
		close(listener);
		return child > 0 && process_wait(child) == 0
			       ? 0
			       : fail(err, "cannot start a process\nraise the limit on processes");
	}
	let_go();

	int init = await_init(call, runtime, listener);

	close(listener);
	attend(init, plan, orders);
	_exit(0);
}
