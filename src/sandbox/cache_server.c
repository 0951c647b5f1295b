/* Starting the server of --cache: see wrappers/protocol/cache.h. */
#include <sys/socket.h>
#include <sys/un.h>

#include "sandbox/processes.h"
#include "wrappers/protocol/cache.h"

/* A socket's path has at most 107 bytes, so it begins at a descriptor. */
static int open_listener(const char *run_folder)
{
	AUTO_CLOSE int folder = open(run_folder, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/" RUN_STEPS, fd_path(folder));
	if (bind(fd, (void *)&address, sizeof(address)) < 0 ||
	    fchmodat(folder, RUN_STEPS, 0666, 0) < 0 || listen(fd, SOMAXCONN) < 0)
		return -1;
	return fd_take(&fd);
}

/* It is confined as the command is. It starts only native programs, and so needs no tracer. */
static int run_server(struct sandbox sandbox, int ready, struct error *err)
{
	int listener = open_listener(sandbox.run_folder), keeper = dup(sandbox.plan->cache_keeper);
	struct list argv = {0}, env = {0};

	if (listener < 0 || keeper < 0 ||
	    dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDIN_FILENO) < 0 ||
	    dup2(ready, STDOUT_FILENO) < 0)
		return fail_errno(err, "cannot start the server of --cache");
	if (is_traced(&sandbox))
		sandbox.modes.exec = EXEC_BINFMT;
	if (command_confine(&sandbox, err) < 0)
		return -1;
	sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
	LIST_ADD(&argv, STEPS_OPTION, format("%d", listener), format("%d", keeper));
	list_add(&env, format(RUN_VARIABLE "=%s", sandbox.environment.folder_in_box));
	command_dispatch(&sandbox, &argv, &env);
	return fail_errno(err, "cannot start the server of --cache");
}

int cache_server_start(const struct sandbox *sandbox, struct error *err)
{
	int ends[2];
	char byte;
	pid_t server = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

	if (server < 0)
		return fail_errno(err, "cannot start the server of --cache");
	if (server == 0) {
		run_server(*sandbox, ends[1], err);
		_exit(error_report(err));
	}

	AUTO_CLOSE int ready = ends[0];

	close(ends[1]);
	return read(ready, &byte, 1) < 0 ? fail_errno(err, "cannot wait for the server of --cache")
					 : 0;
}
