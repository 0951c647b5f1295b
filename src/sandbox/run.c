/* Finding modes that work, by trying them. */
#include <sys/socket.h>

#include "sandbox/processes.h"

static void choose_first(const struct plan *plan, bool namespaces, struct modes *modes)
{
	*modes = (struct modes){plan->exec_mode, namespaces, namespaces, namespaces,
				.own_network = namespaces &&
					       (!plan->shares_network || plan->router.count)};
	if (modes->exec == EXEC_AUTO)
		modes->exec = namespaces	    ? EXEC_BINFMT
			      : plan->is_unconfined ? EXEC_TRACE
						    : EXEC_WRAP;
	/* Without a dispatcher there is nothing to catch. */
	if (!plan->view && !plan->in_image)
		modes->exec = EXEC_WRAP;
}

/* False if the plan allows nothing weaker. */
static bool fall_back(const struct plan *plan, enum feature feature, struct modes *modes)
{
	switch (feature) {
	case FEATURE_NAMESPACES:
		choose_first(plan, false, modes);
		return plan->isolation == ISOLATION_AUTO && plan->exec_mode != EXEC_BINFMT;
	case FEATURE_PROC:
		modes->own_proc = false;
		return true;
	case FEATURE_NETWORK:
		modes->own_network = false;
		return !plan->router.count;
	case FEATURE_OVERLAY:
		modes->overlay = false;
		return !plan->upper.changes;
	case FEATURE_BINFMT:
		modes->exec = EXEC_TRACE;
		return plan->exec_mode == EXEC_AUTO;
	case FEATURE_PTRACE:
		modes->exec = EXEC_WRAP;
		return plan->exec_mode == EXEC_AUTO;
	default:
		return false;
	}
}

static bool lies_in_writable(const struct plan *plan, const struct mount *inner)
{
	LIST_EACH (const struct mount, mount, plan->mounts)
		if (mount->kind == MOUNT_WRITABLE && path_below(inner->host, mount->host))
			return true;
	return false;
}

/* What the plan asks for that cannot be had without namespaces, or NULL. */
static const char *needs_namespaces(const struct plan *plan)
{
	if (plan->exec_mode == EXEC_BINFMT)
		return "--exec=binfmt";
	LIST_EACH (const struct mount, mount, plan->mounts) {
		if (mount->is_precaution)
			continue;
		if (plan->is_unconfined &&
		    !equal(path_absolute(mount->host), path_absolute(mount->guest)))
			return format("showing %s at %s", mount->host, mount->guest);
		if (mount->kind != MOUNT_WRITABLE && lies_in_writable(plan, mount))
			return format("keeping %s read-only inside a writable folder", mount->host);
	}
	if (is_outside(plan) && strpbrk(plan->view, ":;$"))
		return "a store whose path holds ':', ';' or '$'";
	return plan->needs_namespaces;
}

static int check_modes(const struct plan *plan, const struct modes *modes, struct error *err)
{
	const char *wanted = modes->namespaces ? NULL : needs_namespaces(plan);

	if (wanted)
		return fail(err,
			    "%s needs namespaces, and %s\n"
			    "do without it, or see what `crossbox doctor` says about namespaces",
			    wanted,
			    plan->isolation == ISOLATION_NONE ? "this run has none"
							      : "this machine refuses them");
	if (!modes->namespaces && plan->isolation == ISOLATION_AUTO && !landlock_version())
		return fail(
			err,
			"this machine has neither namespaces nor Landlock, so nothing would confine the command\n"
			"`crossbox doctor` says how to get either\n"
			"or let it reach all that you can, with --isolation=none or " ISOLATION_VARIABLE
			"=none");
	return 0;
}

/* One line, however much was lost. Another exec mode loses nothing. */
static void warn_of_fallbacks(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	const struct modes *modes = &sandbox->modes;
	bool lost_namespaces = !modes->namespaces && plan->isolation == ISOLATION_AUTO;
	struct list losses = {0};

	if (lost_namespaces)
		list_add(
			&losses,
			"no namespaces, so the box's own files are read-only, and the command can see the host's processes");
	if (superuser_loses_rights(&sandbox->superuser) && modes->namespaces)
		list_add(
			&losses,
			"root cannot map other users here (CAP_SETUID, CAP_SETGID), so it has no rights over their files");
	else if (lost_namespaces && superuser_is_shut_out(sandbox))
		list_add(
			&losses,
			"root would need CAP_SETUID and CAP_SETGID to write another user's folder from a namespace");
	if (modes->namespaces && !modes->own_network && !plan->shares_network)
		list_add(
			&losses,
			"no network namespace, so a filter cuts the network, and loopback with it");
	if (modes->namespaces && !modes->own_proc)
		list_add(&losses, "/proc is masked, so the command can see the host's processes");
	if (modes->namespaces && !modes->overlay && !sandbox->disk.copy)
		list_add(&losses,
			 "no overlay, so the box's own files are read-only without --writable");
	if (losses.count && !plan->is_quiet)
		notice("warning: %s (see `crossbox doctor`)", text_join(&losses, "; "));
}

enum { INIT_DIED = -2 };

static int await_setup(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	struct message message;

	if (!message_receive(sandbox->channel, &message))
		return INIT_DIED;
	if (message.kind == MESSAGE_MAP || message.kind == MESSAGE_ROUTE) {
		int result = message.kind == MESSAGE_MAP
				     ? namespaces_map_others(sandbox, message.fds[0], err)
				     : network_route(sandbox, message.fds[0], err);

		fd_close(&message.fds[0]);
		return result < 0 ? -1 : await_setup(sandbox, outcome, err);
	}
	if (message.kind == MESSAGE_FAILED) {
		*err = message.err;
		sandbox->refused = (enum feature)message.value;
		return -1;
	}
	warn_of_fallbacks(sandbox);
	return supervise(sandbox, outcome, err);
}

static int try_once(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	int ends[2], on = 1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
	    setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) < 0)
		return fail_errno(err, "cannot make a socket");

	pid_t init = namespaces_fork(sandbox, err);

	sandbox->init = init;
	sandbox->channel = ends[init == 0];
	fd_close(&ends[init != 0]);
	if (init == 0)
		init_main(sandbox);

	int result = init < 0 ? -1 : await_setup(sandbox, outcome, err);

	close(sandbox->channel);

	int status = init > 0 ? process_wait(init) : 0;

	network_close(sandbox);
	if (result != INIT_DIED)
		return result;
	return refusal_of_death(sandbox,
				sandbox->modes.namespaces ? FEATURE_NAMESPACES : FEATURE_NONE,
				status, err);
}

static int try_with_fallbacks(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	do {
		sandbox->modes = outcome->modes;
		sandbox->refused = FEATURE_NONE;
		if (check_modes(sandbox->plan, &sandbox->modes, err) < 0 ||
		    disk_prepare(sandbox, err) < 0)
			return -1;
		outcome->modes = sandbox->modes;
		if (try_once(sandbox, outcome, err) == 0)
			return 0;
	} while (fall_back(sandbox->plan, sandbox->refused, &outcome->modes));
	if (sandbox->refused == FEATURE_NONE)
		return -1;

	struct blocker blocker = blocker_find(sandbox->refused);

	if (sandbox->refused == FEATURE_NETWORK)
		blocker.workaround = "give the container --network host, or --network none";
	if (blocker.remedy)
		return advise(err, "%s\n%s\nor %s", blocker.cause, blocker.remedy,
			      blocker.workaround);
	return advise(err, "%s\n%s", blocker.cause, blocker.workaround);
}

/* Root that cannot map the owner of its working folder could not write there from a namespace. */
static bool tries_namespaces(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;

	if (plan->isolation != ISOLATION_AUTO)
		return plan->isolation == ISOLATION_NAMESPACE;
	return !superuser_is_shut_out(sandbox) || needs_namespaces(plan) || !landlock_version();
}

static int open_input(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	sandbox->starts_in_background = !plan->shares_session && in_background();
	if (!sandbox->starts_in_background || plan->has_terminal ||
	    plan->streams[STDIN_FILENO] >= 0)
		return 0;
	return terminal_open(false, &sandbox->input_master, &sandbox->input_slave, err);
}

static void explain_missed_disk(const struct sandbox *sandbox, const struct outcome *outcome)
{
	if (sandbox->disk.is_missed && outcome->modes.overlay && outcome->status &&
	    !sandbox->plan->is_quiet)
		notice("if the command removed a folder of the box (\"Input/output error\"): before Linux 6.6 "
		       "that needs the changes on a local disk\n"
		       "set TMPDIR to one and leave out --tmpfs-size, or give --writable");
}

int sandbox_run(const struct plan *plan, struct outcome *outcome, struct error *err)
{
	struct sandbox sandbox = {.plan = plan,
				  .host_uid = geteuid(),
				  .host_gid = getegid(),
				  .superuser = superuser_find(plan),
				  .broker = -1,
				  .broker_client = -1,
				  .input_master = -1,
				  .input_slave = -1};
	AUTO_CLOSE int jobserver = jobserver_open(plan);
	sigset_t forwarded;

	sandbox.jobserver = jobserver;
	sandbox.environment = (struct environment){plan, sandbox.superuser.is_caller,
						   .certificates = certificates_gather(plan)};
	*outcome = (struct outcome){.root = -1, .stats = -1};
	choose_first(plan, tries_namespaces(&sandbox), &outcome->modes);
	if (plan->status_fd > STDERR_FILENO)
		fcntl(plan->status_fd, F_SETFD, FD_CLOEXEC);
	if (limits_begin(plan, sandbox.limits, err) < 0)
		return -1;
	/* Blocked from here on, so a signal that comes during set-up reaches the command. */
	signal(SIGCHLD, SIG_DFL);
	forwarded_signals(&forwarded);
	sigprocmask(SIG_BLOCK, &forwarded, &sandbox.caller_mask);

	int result =
		open_input(&sandbox, err) < 0 ? -1 : try_with_fallbacks(&sandbox, outcome, err);

	if (result < 0)
		shortage_explain(err);
	explain_missed_disk(&sandbox, outcome);
	if (!plan->returns_root)
		disk_release(&sandbox.disk);
	fd_close(&sandbox.input_master);
	fd_close(&sandbox.input_slave);
	limits_end(sandbox.limits);
	sigprocmask(SIG_SETMASK, &sandbox.caller_mask, NULL);
	return result;
}
