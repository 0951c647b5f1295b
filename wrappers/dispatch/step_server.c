/* The server of --cache: see wrappers/protocol/cache.h. */
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/packet.h"
#include "wrappers/dispatch/dispatch.h"
#include "wrappers/interpose/interpose.h"
#include "wrappers/job/load.h"

enum { MOST_COMMAND = 1 << 28 };

/* Becomes as the client is, as far as a compiler can tell. */
static bool take_request(struct job *job, const struct step_request *request, const int *fds)
{
	size_t size = 0;
	char *at = fd_read(fds[3], MOST_COMMAND, &size), *end = at + size;
	struct list variables = {0};

	if (!at || chdir(at) < 0 || (at += strlen(at) + 1) >= end)
		return false;
	job->path = job->file = at;
	for (at += strlen(at) + 1; at < end && *at; at += strlen(at) + 1)
		list_add(&variables, at);
	environ = list_argv(&variables);
	job->argv = (struct list){0};
	for (at++; at < end; at += strlen(at) + 1)
		list_add(&job->argv, at);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (dup2(fds[fd], fd) < 0)
			return false;
	for (size_t i = 0; i < PACKET_MOST_FDS; i++)
		close(fds[i]);
	for (int i = 0; i < (int)COUNT_OF(request->limits); i++)
		if (setrlimit(i, &request->limits[i]) < 0)
			return false;
	umask(request->mask);
	setpriority(PRIO_PROCESS, 0, request->niceness);
	return true;
}

/* SIGIO ends this process when the client does, and its children end with it. */
static _Noreturn void serve_client(struct job job, int client, const struct surroundings *own)
{
	struct step_request request;
	struct error err = {0};
	int fds[PACKET_MOST_FDS];

	signal(SIGCHLD, SIG_DFL);
	if (!packet_receive(client, &request, sizeof(request), fds) ||
	    !take_request(&job, &request, fds) || fcntl(client, F_SETOWN, getpid()) < 0 ||
	    fcntl(client, F_SETFL, O_ASYNC) < 0 || job_decide(&job, &err) < 0 ||
	    job.how != HOW_TWIN || !job.rule->against_cache)
		_exit(0);
	if (memcmp(&request.surroundings, own, sizeof(*own)) != 0) {
		step_record_unkept(&job, "it runs as another user, or in another root");
		_exit(0);
	}
	prctl(PR_SET_NAME, job.name);
	job.is_step = true;

	int status = job_start(&job, &err);

	if (status < 0 && *err.text) {
		err.status = STATUS_CANNOT_RUN;
		status = error_report(&err) << 8;
	}
	if (status >= 0)
		packet_send(client, &status, sizeof(status), NULL, 0);
	_exit(0);
}

/* No other process of the box may trace one that is not dumpable, or open its descriptors. That
 * lasts until an exec, so the twin and the cacher are loaded without one. */
int steps_serve(struct job *box, int listener, int keeper)
{
	const struct surroundings own = step_surroundings();

	if (prctl(PR_SET_DUMPABLE, 0) < 0 || fcntl(keeper, F_SETFD, FD_CLOEXEC) < 0)
		return STATUS_FAILED;
	box->settings = COPY(box->settings);
	box->keeper = keeper;
	interpose_keep_map();
	load_ignore_preload_file();
	signal(SIGCHLD, SIG_IGN);
	dup2(STDIN_FILENO, STDOUT_FILENO);
	for (;;) {
		AUTO_CLOSE int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

		if (client >= 0 && fork() == 0) {
			close(listener);
			serve_client(*box, client, &own);
		}
	}
}
