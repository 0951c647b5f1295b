/* The way from a box to the helper that fetches twins: see wrappers/protocol/pairs.h. Init listens,
 * and hands the socket to the runner when the first request comes, so most runs start no helper. */
#include <sys/prctl.h>

#include "sandbox/processes.h"
#include "wrappers/protocol/pairs.h"

int pairer_listen(const struct sandbox *sandbox)
{
	int listener = sandbox->plan->pairer.count
			       ? packet_open(sandbox->run_folder, RUN_PAIRING, true)
			       : -1;

	if (listener >= 0)
		chmod(path_join(sandbox->run_folder, RUN_PAIRING), 0666);
	return listener;
}

pid_t pairer_start(const struct plan *plan, int listener)
{
	pid_t helper = fork();
	struct error err = {0};

	if (helper != 0) {
		close(listener);
		return helper;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
	if (plan->notices >= 0)
		dup2(plan->notices, STDERR_FILENO);
	dup2(listener, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (plan->isolation == ISOLATION_NONE)
		setenv(ISOLATION_VARIABLE, "none", 1);
	execv(plan->pairer.items[0], list_argv(&plan->pairer));
	error_set(&err, errno,
		  "cannot run %s, so no twins are fetched\ninstall the whole of crossbox",
		  (char *)plan->pairer.items[0]);
	_exit(error_report(&err));
}
