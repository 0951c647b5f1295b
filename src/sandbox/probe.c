/* Trying one feature on its own, with the same steps that a run takes. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/process.h"
#include "sandbox/attempt.h"
#include "sandbox/mounts.h"
#include "sandbox/tracer.h"

static int try_tracing(struct attempt *attempt, struct error *err)
{
	pid_t child = fork();

	if (child < 0)
		return fail_errno(err, "cannot start a process");
	if (child == 0)
		_exit(pause());

	int result = tracer_attach(child, err);

	kill(child, SIGKILL);
	process_wait(child);
	return result < 0 ? refuse(attempt, FEATURE_PTRACE) : 0;
}

static int try_mounting(struct attempt *attempt, enum feature feature, struct error *err)
{
	if (namespaces_prepare(attempt, err) < 0)
		return -1;
	if (mount("tmpfs", "/dev", "tmpfs", 0, NULL) < 0) {
		error_set(err, errno, "cannot mount in a user namespace");
		return refuse(attempt, FEATURE_NAMESPACES);
	}

	AUTO_CLOSE int scratch = open("/dev", O_PATH | O_CLOEXEC);
	AUTO_CLOSE int lower = inroot_make_folder(scratch, "lower");
	struct mount overlay = {.kind = MOUNT_OVERLAY, .host = fd_path(lower), .guest = "/overlay"};

	if (feature == FEATURE_BINFMT)
		return binfmt_mount(attempt, scratch, "/binfmt", err);
	if (feature == FEATURE_PROC &&
	    mount_new(scratch, "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		error_set(err, errno, "cannot mount a new /proc");
	else if (feature == FEATURE_OVERLAY && mount_overlay(scratch, &overlay, scratch) < 0)
		error_set(err, errno, "cannot mount an overlay");
	else
		return 0;
	return refuse(attempt, feature);
}

static int try_in_child(struct attempt *attempt, enum feature feature, struct error *err)
{
	struct message message;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail_errno(err, "cannot make a socket");

	AUTO_CLOSE int ours = ends[0];
	pid_t child = namespaces_fork(attempt, err);

	if (child == 0) {
		if ((feature == FEATURE_PTRACE ? try_tracing(attempt, err)
					       : try_mounting(attempt, feature, err)) < 0)
			message_send(ends[1], MESSAGE_FAILED, (int)attempt->refused, -1, err);
		_exit(0);
	}
	close(ends[1]);
	if (child < 0)
		return -1;
	if (process_wait(child) != 0) {
		error_set(err, 0, "the process that tried it was killed");
		return refuse(attempt, feature);
	}
	if (!message_receive(ours, &message))
		return 0;
	*err = message.err;
	return refuse(attempt, (enum feature)message.value);
}

int sandbox_probe(enum feature feature, struct error *err)
{
	struct plan plan;
	struct attempt attempt = {
		.plan = &plan,
		.modes = {.namespaces = feature != FEATURE_PTRACE, .own_proc = true},
		.host_uid = geteuid(),
		.host_gid = getegid(),
	};

	plan_init(&plan);
	if (try_in_child(&attempt, feature, err) == 0)
		return 0;
	blocker_explain(attempt.refused, err);
	return -1;
}
