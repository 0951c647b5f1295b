/* The last steps before the command's exec. */
#include <sys/ioctl.h>

#include "sandbox/processes.h"
#include "wrappers/interpose/interpose.h"

static int take_streams(const struct sandbox *sandbox, int terminal, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	if (terminal >= 0 && (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0) < 0))
		return fail_errno(err, "cannot take the box's terminal");
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		int from = terminal >= 0 ? terminal : plan->streams[fd];

		if (from < 0 && fd == STDIN_FILENO)
			from = sandbox->input_slave;
		if (from >= 0 && dup2(from, fd) < 0)
			return fail_errno(err, "cannot redirect descriptor %d", fd);
	}
	return 0;
}

/* Descriptors are inherited, as build systems expect; but one of a folder is a way to the
 * whole host, and one of the caller's terminal would undo having our own. */
static int close_leaks(bool has_terminal, struct error *err)
{
	DIR *open_fds = opendir("/proc/self/fd");
	struct stat status;

	if (!open_fds)
		return fail_errno(err, "cannot list the open descriptors in /proc");
	for (struct dirent *entry; (entry = readdir(open_fds));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] == '.' || fstat(fd, &status) < 0)
			continue;
		if (S_ISDIR(status.st_mode) || (has_terminal && fd > STDERR_FILENO && isatty(fd)))
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	closedir(open_fds);
	return 0;
}

static int enter_folder(const struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;

	if (plan->makes_folder)
		folder_make(plan->folder);

	const char *folder = map_reach(sandbox, plan->folder);

	if (folder && chdir(folder) == 0)
		return 0;
	error_set(err, errno, "cannot enter %s", plan->folder);
	return advise(err, "give --chdir a folder of the box, or one that --bind shows there");
}

static struct list environment(const struct sandbox *sandbox)
{
	const struct plan *plan = sandbox->plan;
	struct list env = plan_environment(plan, sandbox->root);

	if (plan->has_exact_env)
		return env;
	LIST_EACH (const char, setting, sandbox->environment.variables)
		env_set(&env, setting);
	jobserver_share(sandbox, &env);
	env_set(&env, format("PWD=%s", plan->folder));
	if (plan->is_unconfined)
		env_set(&env, format(RUN_VARIABLE "=%s", sandbox->run_folder));
	else if (!env_get(&env, "HOME"))
		list_add(&env, format("HOME=%s", plan_home(plan)));
	return env;
}

static const char *how_to_add(const struct plan *plan, const char *name)
{
	const char *here = format("a program in this folder is ./%s", name);

	if (plan->skips_path_search)
		return "give its whole path";
	if (text_matches(name, DEBUGGERS))
		return DEBUGGER_ADVICE;
	if (plan->root || plan->in_image)
		return format("install it in the root; %s", here);
	return format("add its package with `--with PACKAGE`, or in a box file; %s", here);
}

static int cannot_run(const struct plan *plan, const char *name, struct error *err)
{
	int code = errno;

	if (code == ENOENT && !strchr(name, '/'))
		error_set(err, 0, "%s: command not found in the box\n%s", name,
			  how_to_add(plan, name));
	else
		error_set(err, code, "cannot run %s", name);
	if (code == ENOENT && strchr(name, '/'))
		error_add_line(
			err, "a box sees its own files, the working folder and what --bind shows");
	if (code == EACCES)
		error_add_line(err, "it has to be a file with permission to execute");
	err->status = code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return -1;
}

void command_dispatch(const struct sandbox *sandbox, const struct list *argv,
		      const struct list *env)
{
	struct list command = {0};

	list_add(&command, map_reach(sandbox, format("%s" TOOLS_DISPATCHER, sandbox->root)));
	if (is_interposed(sandbox))
		LIST_ADD(&command, INTERPOSE_OPTION, sandbox->map_file, TOOLS_DISPATCHER,
			 TOOLS_DISPATCHER);
	list_append(&command, *argv);
	execve(command.items[0], list_argv(&command), list_argv(env));
}

static int exec_command(const struct sandbox *sandbox, const struct list *argv, struct error *err)
{
	struct list env = environment(sandbox), dispatched = {0};
	const char *name = argv->items[0], *path = name;
	char relocated[PATH_MAX];

	if (!sandbox->plan->skips_path_search &&
	    !(path = map_search(sandbox, name, env_get(&env, "PATH"))))
		return cannot_run(sandbox->plan, name, err);
	if (equal(path, TOOLS_DISPATCHER)) {
		list_add_all(&dispatched, (const char *const *)argv->items + 1);
		command_dispatch(sandbox, &dispatched, &env);
		return cannot_run(sandbox->plan, name, err);
	}
	if (relocate_program(sandbox->root, path, relocated))
		path = relocated;
	/* Where neither the kernel nor a tracer would step in, we go to the dispatcher at once. */
	errno = ENOEXEC;
	if (is_traced(sandbox) || (!*sandbox->root && !is_interposed(sandbox)))
		execve(path, list_argv(argv), list_argv(&env));

	int code = errno;
	const char *reached = map_reach(sandbox, path);

	/* The dispatcher runs what the kernel would not, or else can say why. */
	if (!reached || access(reached, X_OK) < 0)
		return cannot_run(sandbox->plan, name, err);
	LIST_ADD(&dispatched, "--run", path);
	list_append(&dispatched, *argv);
	if (code == ENOEXEC || code == ENOENT)
		command_dispatch(sandbox, &dispatched, &env);
	errno = code;
	return cannot_run(sandbox->plan, name, err);
}

int command_confine(const struct sandbox *sandbox, struct error *err)
{
	if (limits_apply(sandbox->limits, err) < 0 || landlock_confine(sandbox, err) < 0)
		return -1;
	LIST_EACH (const struct resource_limit, limit, sandbox->plan->limits.resources)
		if (setrlimit(limit->resource, &limit->amounts) < 0)
			return fail_errno(err, "cannot apply --ulimit");
	if (is_mapped(sandbox) && dup2(sandbox->broker_client, sandbox->map->broker) < 0)
		return fail_errno(err, "cannot give the command descriptor %d",
				  sandbox->map->broker);
	return filter_install(sandbox, err);
}

void command_main(const struct sandbox *sandbox, const struct list *argv, int terminal)
{
	const struct plan *plan = sandbox->plan;
	struct error err = {0};

	if (take_streams(sandbox, terminal, &err) < 0 ||
	    (!plan->is_unconfined && close_leaks(terminal >= 0, &err) < 0) ||
	    enter_folder(sandbox, &err) < 0 || command_confine(sandbox, &err) < 0) {
		message_fail(sandbox->channel, FEATURE_NONE, &err);
		_exit(STATUS_FAILED);
	}
	message_send(sandbox->channel, MESSAGE_STARTED, 0, -1);
	sigprocmask(SIG_SETMASK, plan->unblocks_signals ? &(sigset_t){0} : &sandbox->caller_mask,
		    NULL);
	exec_command(sandbox, argv, &err);

	int status = error_report(&err);

	_exit(plan->cannot_run_status ? plan->cannot_run_status : status);
}
