/* Finding modes that work, by trying them. */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/process.h"
#include "sandbox/internal.h"

static void choose_first(const struct plan *plan, struct modes *modes)
{
	bool namespaces = plan->isolation != ISOLATION_NONE;

	*modes = (struct modes){plan->exec_mode, namespaces, namespaces, namespaces,
				.own_network = namespaces && !plan->shares_network};
	if (modes->exec == EXEC_AUTO)
		modes->exec = namespaces ? EXEC_BINFMT : EXEC_TRACE;
	/* Without a dispatcher there is nothing to catch. */
	if (!plan->view && !plan->in_image)
		modes->exec = EXEC_WRAP;
}

/* False if the plan allows nothing weaker. */
static bool fall_back(const struct plan *plan, enum feature feature, struct modes *modes)
{
	switch (feature) {
	case FEATURE_NAMESPACES:
		*modes = (struct modes){.exec = modes->exec == EXEC_BINFMT ? EXEC_TRACE
									   : modes->exec};
		return plan->isolation == ISOLATION_AUTO && plan->exec_mode != EXEC_BINFMT;
	case FEATURE_PROC:
		modes->own_proc = false;
		return true;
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
	LIST_EACH (const struct mount, mount, &plan->mounts)
		if (mount->kind == MOUNT_WRITABLE && path_below(inner->host, mount->host))
			return true;
	return false;
}

/* What the plan asks for that cannot be had without namespaces, or NULL. */
static const char *needs_namespaces(const struct plan *plan)
{
	if (plan->exec_mode == EXEC_BINFMT)
		return "--exec=binfmt";
	LIST_EACH (const struct mount, mount, &plan->mounts) {
		if (mount->is_precaution)
			continue;
		if (!equal(path_absolute(mount->host), path_absolute(mount->guest)))
			return format("showing %s at %s", mount->host, mount->guest);
		if (mount->kind != MOUNT_WRITABLE && lies_in_writable(plan, mount))
			return format("keeping %s read-only inside a writable folder", mount->host);
	}
	if (plan->view && strpbrk(plan->view, ":;$"))
		return "a store whose path holds ':', ';' or '$'";
	return plan->needs_namespaces;
}

static int check_modes(const struct plan *plan, struct outcome *outcome, struct error *err)
{
	const struct modes *modes = &outcome->modes;
	const char *wanted = modes->namespaces ? NULL : needs_namespaces(plan);

	if (wanted)
		return fail(err,
			    "%s needs namespaces, and %s\n"
			    "do without it, or see what `crossbox doctor` says about namespaces",
			    wanted,
			    plan->isolation == ISOLATION_NONE ? "this run has none"
							      : "this machine refuses them");
	outcome->needs_view = plan->root && plan->view && !plan->uses_root_in_place &&
			      (!modes->namespaces || modes->exec == EXEC_WRAP);
	if (outcome->needs_view)
		return fail(err, "%s has to be copied into the store", plan->root);
	return 0;
}

/* One line, however much was lost. Trace in place of binfmt loses nothing. */
static void warn_of_fallbacks(const struct plan *plan, const struct modes *modes)
{
	bool lost_namespaces = !modes->namespaces && plan->isolation == ISOLATION_AUTO;
	struct list losses = {0};

	if (lost_namespaces && landlock_version())
		list_add(
			&losses,
			"no namespaces, so the command can read the host's files and use its network");
	else if (lost_namespaces)
		list_add(&losses, "no namespaces and no Landlock, so the command is not confined");
	if (modes->namespaces && !modes->own_proc)
		list_add(&losses, "/proc is masked, so the command can see the host's processes");
	if (modes->namespaces && !modes->overlay)
		list_add(&losses, "no overlay, so the box's own files are read-only");
	if (modes->exec == EXEC_WRAP && plan->exec_mode == EXEC_AUTO &&
	    (plan->view || plan->in_image))
		list_add(&losses, "no ptrace, so programs built during the run cannot start");
	if (losses.count && !plan->is_quiet)
		notice("warning: %s (see `crossbox doctor`)", text_join(&losses, "; "));
}

static int await_setup(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	struct message message;

	if (!message_receive(sandbox->channel, &message)) {
		/* A seccomp profile may kill for a mount instead of refusing it. */
		error_set(err, 0, "the sandbox was killed while it was being set up");
		return refuse(sandbox,
			      sandbox->modes.namespaces ? FEATURE_NAMESPACES : FEATURE_NONE);
	}
	if (message.kind == MESSAGE_FAILED) {
		*err = message.err;
		return refuse(sandbox, (enum feature)message.value);
	}
	warn_of_fallbacks(sandbox->plan, &sandbox->modes);
	return supervise(sandbox, outcome, err);
}

static int try_once(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	int ends[2], on = 1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
	    setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)) < 0)
		return fail_errno(err, "cannot make a socket");

	pid_t init = namespaces_fork(sandbox, err);

	sandbox->channel = ends[init == 0];
	fd_close(&ends[init != 0]);
	if (init == 0)
		init_main(sandbox);

	int result = init < 0 ? -1 : await_setup(sandbox, outcome, err);

	close(sandbox->channel);
	if (init > 0)
		process_wait(init);
	return result;
}

static int try_with_fallbacks(struct sandbox *sandbox, struct outcome *outcome, struct error *err)
{
	do {
		sandbox->modes = outcome->modes;
		sandbox->refused = FEATURE_NONE;
		if (check_modes(sandbox->plan, outcome, err) < 0)
			return -1;
		if (try_once(sandbox, outcome, err) == 0)
			return 0;
	} while (fall_back(sandbox->plan, sandbox->refused, &outcome->modes));
	if (sandbox->refused == FEATURE_NONE)
		return -1;

	struct blocker blocker = blocker_find(sandbox->refused);

	if (blocker.remedy)
		return advise(err, "%s\n%s\nor %s", blocker.cause, blocker.remedy,
			      blocker.workaround);
	return advise(err, "%s\n%s", blocker.cause, blocker.workaround);
}

int sandbox_run(const struct plan *plan, struct outcome *outcome, struct error *err)
{
	struct sandbox sandbox = {.plan = plan, .host_uid = geteuid(), .host_gid = getegid()};
	sigset_t forwarded;

	*outcome = (struct outcome){.stats = -1};
	choose_first(plan, &outcome->modes);
	if (plan->status_fd > STDERR_FILENO)
		fcntl(plan->status_fd, F_SETFD, FD_CLOEXEC);
	if (limits_begin(plan, sandbox.limits, err) < 0)
		return -1;
	/* Blocked from here on, so a signal that comes during set-up reaches the command. */
	signal(SIGCHLD, SIG_DFL);
	forwarded_signals(&forwarded);
	sigprocmask(SIG_BLOCK, &forwarded, &sandbox.caller_mask);

	int result = try_with_fallbacks(&sandbox, outcome, err);

	limits_end(sandbox.limits);
	sigprocmask(SIG_SETMASK, &sandbox.caller_mask, NULL);
	return result;
}
