/* A container's folder, and the run behind it. A process of ours, its keeper, is that run's runner.
 */
#include <sys/random.h>

#include "base/digest.h"
#include "engine/internal.h"
#include "run/launch.h"

#define RECORD "record"
#define COMMAND "command"
#define SOCKET "socket"
#define MESSAGES "messages" /* the keeper's */
/* The keeper holds two locks on it. That of fcntl names the keeper. That of flock is shared by the
 * processes that it forks, and so lasts until the run has cleaned up after itself. */
#define HOLD "hold"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

enum { MOST_MESSAGES = 1 << 16 };

static const char *file_of(const struct container *container, const char *name)
{
	return path_join(container->folder, name);
}

static int fail_as_ended(const struct container *container, struct error *err)
{
	return fail(err, "the container %s has been ended, and its files are gone\ncreate it anew",
		    container->name);
}

int agent_connect(const struct container *container, struct error *err)
{
	int connection = packet_open(container->folder, SOCKET, false);

	return connection < 0 ? fail_as_ended(container, err) : connection;
}

int agent_await(const struct container *container, int connection, struct agent_reply *reply,
		int *fd, struct error *err)
{
	int fds[PACKET_MOST_FDS];

	if (!packet_receive(connection, reply, sizeof(*reply), fds))
		return fail_as_ended(container, err);
	if (fd)
		*fd = fds[0];
	return 0;
}

int agent_ask(const struct container *container, enum agent_verb verb, int signal,
	      struct agent_reply *reply, int *fd, struct error *err)
{
	const struct agent_request request = {verb, .signal = signal};
	AUTO_CLOSE int connection = agent_connect(container, err);

	if (connection < 0)
		return -1;
	packet_send(connection, &request, sizeof(request), NULL, 0);
	return agent_await(container, connection, reply, fd, err);
}

/* It must hold none of its caller's pipes, whose readers would wait for it. */
static int leave_caller(const struct container *container, int listener, struct error *err)
{
	int messages = open(file_of(container, MESSAGES), O_WRONLY | O_CREAT | O_APPEND, 0600);
	int nothing = open("/dev/null", O_RDWR);
	struct list open_fds = tree_names(AT_FDCWD, "/proc/self/fd");

	if (setsid() < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0 ||
	    dup2(messages, STDERR_FILENO) < 0)
		return fail_errno(err, "cannot start the container's process");
	LIST_EACH (const char, name, open_fds) {
		int fd = (int)strtol(name, NULL, 10);

		if (fd > STDERR_FILENO && fd != listener)
			close(fd);
	}

	int hold = open(file_of(container, HOLD), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (hold < 0 || fcntl(hold, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0 ||
	    flock(hold, LOCK_EX) < 0)
		return fail_errno(err, "cannot lock %s", file_of(container, HOLD));
	return fcntl(listener, F_SETFD, 0);
}

/* A FIFO that has no writer reads as ended. */
static bool engine_has_ended(int lifeline)
{
	char byte;

	return read(lifeline, &byte, 1) >= 0 || errno != EAGAIN;
}

static int run_keeper(const struct engine *engine, const struct container *container,
		      const struct request *request, int listener, struct error *err)
{
	struct launch launch;
	struct outcome outcome;

	if (leave_caller(container, listener, err) < 0)
		return -1;

	int lifeline = open(path_join(engine->folder, ENGINE_LIFELINE), O_RDONLY | O_NONBLOCK);

	if (engine_has_ended(lifeline))
		return fail(
			err,
			"the engine has ended\nrun docker inside the command of `crossbox engine`");
	if (chdir(engine->start_folder) < 0)
		return fail_errno(err, "cannot enter %s", engine->start_folder);
	if (launch_prepare(request, &launch, err) < 0)
		return -1;
	launch.plan.notices =
		open(path_join(engine->folder, ENGINE_NOTICES), O_RDWR | O_NONBLOCK | O_CLOEXEC);
	list_add(&launch.plan.argv, TOOLS_DISPATCHER);
	LIST_ADD(&launch.plan.argv, AGENT_OPTION, format("%d", listener), format("%d", lifeline));

	int result = launch_run(&launch, &outcome, err);

	/* An engine that was killed cannot remove its folder. */
	if (engine_has_ended(lifeline))
		tree_remove(AT_FDCWD, engine->folder, IGNORED);
	return result;
}

static int start_keeper(const struct engine *engine, const struct container *container,
			const struct request *request, struct error *err)
{
	struct agent_reply reply;
	int listener = packet_open(container->folder, SOCKET, true);
	pid_t keeper = listener < 0 ? -1 : fork();

	if (keeper == 0)
		_exit(run_keeper(engine, container, request, listener, err) < 0 ? error_report(err)
										: 0);
	if (keeper < 0)
		return fail_errno(err, "cannot start the container %s", container->name);
	close(listener);

	int result = agent_ask(container, AGENT_STATE, 0, &reply, NULL, err);
	const char *messages = file_read_text(file_of(container, MESSAGES), MOST_MESSAGES);

	if (messages)
		fputs(messages, stderr);
	if (result < 0 && messages && *messages)
		*err = (struct error){0}; /* the keeper has said why */
	return result;
}

bool docker_is_name(const char *name)
{
	return !strchr("_.-", *name) && !name[strspn(name, NAME_LETTERS)];
}

static int claim_name(const struct call *call, const char *id, struct container *container,
		      struct error *err)
{
	const char *name = call->flags.name ? call->flags.name : text_copy(id, SHORT_ID);

	if (!docker_is_name(name))
		return fail(err,
			    "%s: '%s' is not a container's name\nuse letters, digits and _ . -",
			    call->command, name);
	container->name = name;
	container->folder = format("%s/" ENGINE_CONTAINERS "/%s", call->engine.folder, name);
	/* That removes one that has ended, if it was made with --rm. */
	container_find(&call->engine, name, &(struct container){0}, IGNORED);
	if (mkdir(container->folder, 0700) == 0)
		return 0;
	if (errno != EEXIST)
		return fail_errno(err, "cannot make %s", container->folder);
	return fail(err, "%s: the name %s is in use\nremove that container with `docker rm`",
		    call->command, name);
}

int engine_prepare(const struct engine *engine, const struct request *request, struct error *err)
{
	struct launch launch;

	if (chdir(engine->start_folder) < 0)
		return fail_errno(err, "cannot enter %s", engine->start_folder);
	return launch_prepare(request, &launch, err) < 0 ? -1 : survey_before(&launch, err);
}

struct list container_command(const struct container *container)
{
	size_t size = 0;
	const char *data = file_read(AT_FDCWD, file_of(container, COMMAND), SIZE_MAX / 4, &size);

	return text_split_block(data, size);
}

/* The command lies apart from the record, whose JSON cannot hold bytes that are not UTF-8. */
static int write_record(const struct container *container, struct list argv, struct error *err)
{
	json_object_set_new(container->record, "Name", json_sprintf("/%s", container->name));
	json_object_set_new(container->record, "Order", json_real(clock_seconds()));

	const char *text = json_format(container->record, 0);
	AUTO_CLOSE int command =
		open(file_of(container, COMMAND), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd_write_block(command, &argv) < 0 ||
	    file_replace(file_of(container, RECORD), text, strlen(text), 0600) < 0)
		return fail_errno(err, "cannot write in %s", container->folder);
	return 0;
}

int container_create(const struct call *call, struct container *container, struct error *err)
{
	char noise[32];
	struct request request;
	struct image image;

	if (!sandbox_has_namespaces())
		return fail(
			err,
			"%s: this machine refuses namespaces, and without them a container cannot have a root of its own\n"
			"`crossbox doctor` names the cause; `crossbox run` builds without them",
			call->command);
	if (getrandom(noise, sizeof(noise), 0) < 0)
		return fail_errno(err, "cannot make up an id");

	const char *id = digest_of(noise, sizeof(noise));

	if (image_open(call, call->operands.items[0], &image, err) < 0)
		return -1;
	image_remark(call, &image);
	if (container_describe(call, &image, id, &request, &container->record, err) < 0 ||
	    engine_prepare(&call->engine, &request, err) < 0 ||
	    claim_name(call, id, container, err) < 0)
		return -1;
	if (start_keeper(&call->engine, container, &request, err) == 0 &&
	    write_record(container, call_command(call, &image), err) == 0)
		return 0;
	container_end(&call->engine, container, IGNORED);
	return -1;
}

struct container *container_at(const char *folder)
{
	struct container *container = MAKE(struct container, path_base(folder), .folder = folder);

	container->record = json_load_file(file_of(container, RECORD), 0, NULL);
	return container;
}

struct list containers_all(const struct engine *engine)
{
	const char *folder = path_join(engine->folder, ENGINE_CONTAINERS);
	struct list all = {0};

	LIST_EACH (const char, name, tree_names(AT_FDCWD, folder))
		list_add(&all, container_at(path_join(folder, name)));
	return all;
}

bool container_is_temporary(const struct container *container)
{
	return json_is_true(
		json_object_get(json_object_get(container->record, "HostConfig"), "AutoRemove"));
}

/* Nobody waits for a detached container, so --rm takes effect when it is next looked for. */
static bool is_removed(const struct engine *engine, const struct container *container)
{
	struct agent_reply reply = {0};

	if (!container_is_temporary(container))
		return false;
	agent_ask(container, AGENT_STATE, 0, &reply, NULL, IGNORED);
	return reply.state == AGENT_EXITED && container_remove(engine, container, IGNORED) == 0;
}

int container_find(const struct engine *engine, const char *name, struct container *container,
		   struct error *err)
{
	const struct container *found = NULL;

	LIST_EACH (const struct container, one, containers_all(engine)) {
		const char *id = json_text(one->record, "Id");

		if (id && *name && (equal(one->name, name) || (!found && after_prefix(id, name))))
			found = one;
	}
	if (!found || is_removed(engine, found))
		return fail(err,
			    "no such container: %s\n`docker ps --all` lists those of this engine",
			    name);
	*container = *found;
	return 0;
}

int container_root(const struct container *container, struct error *err)
{
	struct agent_reply reply;
	int root;

	return agent_ask(container, AGENT_ROOT, 0, &reply, &root, err) < 0 ? -1 : root;
}

static void keep_stats(const struct engine *engine, const struct container *container)
{
	AUTO_CLOSE int root = container_root(container, IGNORED);
	AUTO_CLOSE int lines = inroot_open(root, TOOLS_RUN "/" RUN_STATS, O_RDONLY | O_NONBLOCK);
	AUTO_CLOSE int all =
		open(path_join(engine->folder, ENGINE_STATS), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (S_ISREG(path_mode(fd_path(lines))) && flock(all, LOCK_EX) == 0 &&
	    lseek(all, 0, SEEK_END) >= 0)
		fd_copy(lines, all);
}

int container_end(const struct engine *engine, const struct container *container, struct error *err)
{
	const char *id = json_text(container->record, "Id");
	AUTO_CLOSE int hold = open(file_of(container, HOLD), O_RDWR | O_CLOEXEC);
	struct flock keeper = {.l_type = F_WRLCK};

	if (engine->request.stats)
		keep_stats(engine, container);
	if (hold >= 0 && fcntl(hold, F_GETLK, &keeper) == 0 && keeper.l_type != F_UNLCK &&
	    keeper.l_pid > 0)
		kill(keeper.l_pid, SIGKILL);
	if (hold >= 0)
		flock(hold, LOCK_EX);
	if (id &&
	    tree_remove(AT_FDCWD, format("%s/" ENGINE_VOLUMES "/%s", engine->folder, id), err) < 0)
		return -1;
	return tree_remove(AT_FDCWD, container->folder, err);
}
