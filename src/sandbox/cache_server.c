/* Starting the server of --cache: see wrappers/protocol/cache.h. It starts only native programs,
 * and so needs no tracer. */
#include "base/packet.h"
#include "sandbox/processes.h"
#include "wrappers/protocol/cache.h"

#define CANNOT_START "cannot start the server of --cache"

pid_t cache_server_fork(const char *run_folder, int keeper, struct list *words, struct error *err)
{
	AUTO_CLOSE int listener = packet_open(run_folder, RUN_STEPS, true);
	int ends[2];
	char byte;

	if (listener < 0 || chmod(path_join(run_folder, RUN_STEPS), 0666) < 0 ||
	    pipe2(ends, O_CLOEXEC) < 0)
		return fail_errno(err, CANNOT_START);

	pid_t server = fork();

	if (server == 0) {
		dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
		LIST_ADD(words, STEPS_OPTION, format("%d", dup(listener)),
			 format("%d", dup(keeper)));
		return 0;
	}

	AUTO_CLOSE int ready = ends[0];

	close(ends[1]);
	return server < 0 || read(ready, &byte, 1) < 0 ? fail_errno(err, CANNOT_START) : server;
}

/* It is confined as the command is. */
int cache_server_start(const struct sandbox *sandbox, struct error *err)
{
	struct list words = {0}, env = {0};
	pid_t server =
		cache_server_fork(sandbox->run_folder, sandbox->plan->cache_keeper, &words, err);
	struct sandbox untraced = *sandbox;

	if (server)
		return server < 0 ? -1 : 0;
	if (is_traced(sandbox))
		untraced.modes.exec = EXEC_BINFMT;
	list_add(&env, format(RUN_VARIABLE "=%s", sandbox->environment.folder_in_box));
	if (command_confine(&untraced, err) == 0) {
		command_dispatch(&untraced, &words, &env);
		error_set(err, errno, CANNOT_START);
	}
	_exit(error_report(err));
}
