/* The last bit of a math function depends on how libm was built. A reviewed run records each call,
 * for the target's libm to repeat afterwards. An interpreter's run cannot be taken back, so it
 * asks. */
#include <math.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "wrappers/shim/shim.h"

/* ptxas asks this of pow in every compile, and any libm has the exact answer. */
static bool is_power_of_two(const struct libm_call *call)
{
	unsigned long bits;

	memcpy(&bits, &call->x, sizeof(bits));
	return call->function == LIBM_pow && bits << 12 == 0 && isless(fabs(call->y), 2000) &&
	       call->y == (int)call->y;
}

/* Python computes these when it imports `random` or first reads a decimal number, and the pull has
 * compared them. */
static bool is_compared(const struct libm_call *call)
{
	if (call->function == LIBM_log)
		return call->x == 4.0 || call->x == 4.5 || call->x == 10.0;
	return call->function == LIBM_exp && call->x == -0.5;
}

/* As the parent of a child that ends without a signal and leaves an orphan, so that the program
 * never hears of either. */
static int start_server(char *const *command)
{
	int ends[2];

	if (!command[0] || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	long child = syscall(SYS_clone, 0, NULL, NULL, NULL, 0);

	if (child == 0) {
		if (syscall(SYS_fork) == 0 && dup2(ends[1], STDIN_FILENO) == STDIN_FILENO &&
		    fcntl(STDIN_FILENO, F_SETFD, 0) == 0) {
			setsid();
			syscall(SYS_close_range, STDOUT_FILENO, ~0U, 0);
			execve(command[0], command, (char *[]){NULL});
		}
		_exit(0);
	}
	while (child > 0 && waitpid((pid_t)child, NULL, (int)__WCLONE) < 0 && errno == EINTR)
		;
	close(ends[1]);
	return ends[0];
}

static ino_t inode_of(int fd)
{
	struct stat status;

	return syscall(SYS_fstat, fd, &status) < 0 ? 0 : status.st_ino;
}

/* Each thread has a server of its own. The program may have forked, or closed the socket. */
static double ask_target(struct libm_call call, char *const *command)
{
	static __thread struct {
		int socket;
		long thread;
		ino_t inode;
	} server __attribute__((tls_model("initial-exec")));
	int code = errno;
	ssize_t size = 0;

	if (server.thread != syscall(SYS_gettid) || server.inode != inode_of(server.socket)) {
		server.socket = start_server(command);
		server.thread = syscall(SYS_gettid);
		server.inode = inode_of(server.socket);
	}
	call.is_question = true;
	if (send(server.socket, &call, sizeof(call), MSG_NOSIGNAL) == sizeof(call))
		size = TEMP_FAILURE_RETRY(
			recv(server.socket, &call.result, sizeof(call.result), MSG_WAITALL));
	if (size != sizeof(call.result))
		shim_stop("ask", "the target's libm");
	errno = code;
	return call.result;
}

static void record(struct shim_report *report, struct libm_call call)
{
	unsigned place = __atomic_fetch_add(&report->call_count, 1, __ATOMIC_RELAXED);

	if (place >= sizeof(report->calls) / sizeof(call))
		shim_hand_to_qemu();
	report->calls[place] = call;
}

static double check_result(struct libm_call call)
{
	const struct shim_message *message = shim_message();

	if ((!message->report && !message->libm_command) || is_power_of_two(&call))
		return call.result;
	if (message->report)
		record(message->report, call);
	else if (!message->python || !is_compared(&call))
		return ask_target(call, message->libm_command);
	return call.result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define RECORDING(type, name, parameters, arguments, second)                                       \
	type name parameters                                                                       \
	{                                                                                          \
		type result = NEXT(name) arguments;                                                \
		return (type)check_result(                                                         \
			(struct libm_call){LIBM_##name, false, x, second, result});                \
	}
// NOLINTEND(bugprone-macro-parentheses)
#define UNARY(name)                                                                                \
	RECORDING(double, name, (double x), (x), 0) RECORDING(float, name##f, (float x), (x), 0)
#define BINARY(name)                                                                               \
	RECORDING(double, name, (double x, double y), (x, y), y)                                   \
	RECORDING(float, name##f, (float x, float y), (x, y), y)

LIBM_UNARY(UNARY)
LIBM_BINARY(BINARY)

void sincos(double x, double *sine, double *cosine)
{
	NEXT(sincos)(x, sine, cosine);
	*sine = check_result((struct libm_call){LIBM_sin, false, x, 0, *sine});
	*cosine = check_result((struct libm_call){LIBM_cos, false, x, 0, *cosine});
}
