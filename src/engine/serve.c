#include <sys/prctl.h>

#include "box/places.h"
#include "engine/internal.h"
#include "run/planning.h"
#include "sandbox/sandbox.h"

#define CLIENT_NAMES "docker|podman"

bool docker_is_called(const char *argv0)
{
	return text_matches(path_base(argv0), CLIENT_NAMES);
}

static const char *output_of(const struct list *command)
{
	const char *named = getenv("CIBW_OUTPUT_DIR");

	for (char **word = list_argv(command); *word; word++) {
		if (equal(*word, "--output-dir"))
			named = word[1];
		else if (after_prefix(*word, "--output-dir="))
			named = after_prefix(*word, "--output-dir=");
	}
	return named && *named ? path_absolute(named) : NULL;
}

static json_t *describe_engine(const struct list *options, const struct list *command)
{
	struct project project;

	if (project_find(&project, IGNORED) < 0)
		project = (struct project){0};
	return json_pack("{so so so so so}", "options", json_any_texts(options), "folder",
			 json_any_text(path_absolute(".")), "top", json_any_text(project.top),
			 "git", json_any_text(project.git_folder), "output",
			 json_any_text(output_of(command)));
}

/* Returns the lifeline. */
static int fill_folder(const char *folder, const struct list *options, const struct list *command)
{
	json_auto_t *settings = describe_engine(options, command);
	const char *bin = path_join(folder, "bin"), *lifeline = path_join(folder, ENGINE_LIFELINE);

	if (mkdir(bin, 0700) < 0 || mkdir(path_join(folder, ENGINE_CONTAINERS), 0700) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, ENGINE_SETTINGS), json_format(settings, 0),
		       0600) < 0)
		return -1;
	LIST_EACH (const char, name, text_split(CLIENT_NAMES, "|"))
		if (symlink(installed_runner(), path_join(bin, name)) < 0)
			return -1;
	return mkfifo(path_join(folder, ENGINE_NOTICES), 0600) < 0 || mkfifo(lifeline, 0600) < 0
		       ? -1
		       : open(lifeline, O_RDWR | O_CLOEXEC);
}

static _Noreturn void exec_command(const char *folder, const struct list *command,
				   const sigset_t *mask)
{
	const char *path = getenv("PATH"), *name = command->items[0];
	struct error err = {0};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	setenv(ENGINE_VARIABLE, folder, 1);
	setenv("PATH", format("%s/bin:%s", folder, path ? path : USUAL_PATH), 1);
	execvp(name, list_argv(command));
	error_set(&err, errno,
		  "cannot run %s\nthe engine's command runs on this machine, so install it here",
		  name);
	err.status = err.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	_exit(error_report(&err));
}

/* Its data raises SIGIO. */
static int open_notices(const char *folder)
{
	int fd = open(path_join(folder, ENGINE_NOTICES), O_RDWR | O_CLOEXEC);

	fcntl(fd, F_SETOWN, getpid());
	fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC);
	return fd;
}

static void print_notices(int notices)
{
	char text[4096];

	for (ssize_t size; (size = read(notices, text, sizeof(text))) > 0;)
		fd_write(STDERR_FILENO, text, (size_t)size);
}

/* The terminal signals the command itself, and we must outlast it to clean up. */
static int run_command(const char *folder, const struct list *command, int *notices, int *status,
		       struct error *err)
{
	const sigset_t waited = SIGNAL_SET(SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGIO);
	sigset_t before;
	siginfo_t info;

	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &waited, &before);

	*notices = open_notices(folder);

	pid_t child = fork();

	if (child < 0)
		return fail_errno(err, "cannot start a process");
	if (child == 0)
		exec_command(folder, command, &before);
	while (waitpid(child, status, WNOHANG) == 0) {
		if (sigwaitinfo(&waited, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_signo != SIGIO && info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
		print_notices(*notices);
	}
	return 0;
}

static int clean_up(const struct engine *engine, int lifeline, struct error *err)
{
	int result = containers_end(engine, err);

	close(lifeline);
	if (result < 0)
		return -1;
	if (engine->request.stats)
		stats_print(open(path_join(engine->folder, ENGINE_STATS), O_RDONLY | O_CLOEXEC));
	return tree_remove(AT_FDCWD, engine->folder, err);
}

int engine_run(const struct request *request, const struct list *options,
	       const struct list *command, struct error *err)
{
	const char *folder = folder_make_temporary("crossbox-engine-");
	const struct engine engine = {.folder = folder ? path_absolute(folder) : NULL,
				      .request = *request};
	int lifeline = folder ? fill_folder(engine.folder, options, command) : -1, status = 0;

	if (lifeline < 0 || strchr(engine.folder, ':')) {
		error_set(err, lifeline < 0 ? errno : 0, "cannot make the engine's folder");
		if (folder)
			tree_remove(AT_FDCWD, folder, IGNORED);
		return advise(
			err,
			"set TMPDIR to a folder that can be written, and has no ':' in its path");
	}

	AUTO_CLOSE int notices = -1;
	int result = run_command(engine.folder, command, &notices, &status, err);

	if (result == 0 && request->opens_shell && WIFEXITED(status) && WEXITSTATUS(status))
		last_container_enter(&engine, WEXITSTATUS(status));
	if (clean_up(&engine, lifeline, err) < 0 || result < 0)
		return -1;
	print_notices(notices);
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
		process_end_as(status);
	return exit_status_of(status);
}
