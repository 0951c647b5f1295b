/* Trying one feature on its own, with the same steps that a run takes. */
#include <sys/mount.h>
#include <sys/socket.h>

#include "sandbox/processes.h"

static int try_tracing(struct sandbox *sandbox, struct error *err)
{
	pid_t child = fork();

	if (child < 0)
		return fail_errno(err, "cannot start a process");
	if (child == 0)
		_exit(pause());

	int result = tracer_attach(child, err);

	kill(child, SIGKILL);
	process_wait(child);
	return result < 0 ? refuse(sandbox, FEATURE_PTRACE, err) : 0;
}

static int try_feature(struct sandbox *sandbox, enum feature feature, struct error *err)
{
	if (feature == FEATURE_PTRACE)
		return try_tracing(sandbox, err);
	if (namespaces_prepare(sandbox, err) < 0)
		return -1;
	if (mount("tmpfs", "/dev", "tmpfs", 0, NULL) < 0)
		return refuse_errno(sandbox, FEATURE_NAMESPACES, err,
				    "cannot mount in a user namespace");

	AUTO_CLOSE int scratch = open("/dev", O_PATH | O_CLOEXEC);
	AUTO_CLOSE int lower = inroot_make_folder(scratch, "lower");
	struct mount overlay = {.kind = MOUNT_OVERLAY, .host = fd_path(lower), .guest = "/overlay"};

	if (feature == FEATURE_BINFMT)
		return binfmt_mount(sandbox, scratch, "/binfmt", err);
	if (feature == FEATURE_PROC &&
	    mount_new(scratch, "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		return refuse_errno(sandbox, feature, err, "cannot mount a new /proc");
	if (feature == FEATURE_OVERLAY && mount_overlay(scratch, &overlay, scratch) < 0)
		return refuse_errno(sandbox, feature, err, "cannot mount an overlay");
	return 0;
}

static int try_in_child(struct sandbox *sandbox, enum feature feature, struct error *err)
{
	struct message message;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail_errno(err, "cannot make a socket");

	AUTO_CLOSE int ours = ends[0];
	pid_t child = namespaces_fork(sandbox, err);

	if (child == 0) {
		if (try_feature(sandbox, feature, err) < 0)
			message_fail(ends[1], sandbox->refused, err);
		_exit(0);
	}
	close(ends[1]);
	if (child < 0)
		return -1;

	int status = process_wait(child);

	if (status != 0)
		return refusal_of_death(sandbox, feature, status, err);
	if (!message_receive(ours, &message))
		return 0;
	*err = message.err;
	return refuse(sandbox, (enum feature)message.value, err);
}

int feature_probe(enum feature feature, enum feature *refused, struct error *err)
{
	struct plan plan;
	struct sandbox sandbox = {
		.plan = &plan,
		.modes = {.namespaces = feature != FEATURE_PTRACE,
			  .own_proc = true,
			  .own_network = feature == FEATURE_NETWORK},
		.host_uid = geteuid(),
		.host_gid = getegid(),
	};

	plan_init(&plan);

	int result = try_in_child(&sandbox, feature, err);

	*refused = sandbox.refused;
	return result;
}

bool sandbox_has_namespaces(void)
{
	enum feature refused;

	/* After a failure that may pass, a run would have them or not run at all. */
	return feature_probe(FEATURE_NAMESPACES, &refused, IGNORED) == 0 || refused == FEATURE_NONE;
}
