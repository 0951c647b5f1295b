/* Docker's commands on containers. */
#include <poll.h>

#include "base/packet.h"
#include "engine/internal.h"

enum { USUAL_GRACE = 10, FOLLOW_MICROSECONDS = 50000 };

static const json_t *setting(const struct container *container, const char *key)
{
	return json_object_get(json_object_get(container->record, "Config"), key);
}

static int check_terminal(const struct call *call, struct error *err)
{
	if (!call->flags.interactive || call->flags.detach || !call->flags.tty ||
	    isatty(STDIN_FILENO))
		return 0;
	return fail(err, "%s: the input device is not a TTY\nleave out --tty", call->command);
}

static int start_main(const struct call *call, const struct container *container, bool is_detached,
		      struct error *err)
{
	const struct program_start start = {
		AGENT_START,
		json_string_value(setting(container, "WorkingDir")),
		.argv = container_command(container),
		.reads = json_is_true(setting(container, "OpenStdin")) &&
			 (is_detached || call->flags.interactive),
		.has_terminal = json_is_true(setting(container, "Tty")),
		.is_detached = is_detached,
		.seconds = call->engine.request.limits.seconds,
	};
	int status = container_run(container, &start, err);

	if (status >= 0 && !is_detached && container_is_temporary(container) &&
	    container_remove(&call->engine, container, err) < 0)
		return -1;
	return status;
}

int docker_create(struct call *call, struct error *err)
{
	struct container container;

	if (container_create(call, &container, err) < 0)
		return -1;
	return puts(json_text(container.record, "Id")) < 0;
}

int docker_run(struct call *call, struct error *err)
{
	struct container container;

	if (check_terminal(call, err) < 0 || container_create(call, &container, err) < 0)
		return -1;
	if (call->flags.detach)
		puts(json_text(container.record, "Id"));
	return start_main(call, &container, call->flags.detach, err);
}

int docker_start(struct call *call, const struct container *container, struct error *err)
{
	bool is_detached = !call->flags.attach && !call->flags.interactive;

	if (is_detached)
		puts(container->name);
	return start_main(call, container, is_detached, err);
}

/* HOME follows the user, unless it was set. */
static int change_user(const struct call *call, const struct container *container,
		       struct program_start *start, struct error *err)
{
	AUTO_CLOSE int root = container_root(container, err);
	struct list own = json_texts(setting(container, "Env"));
	struct user *user = NEW(struct user);

	if (root < 0 || user_find(call, root, call->flags.user, user, err) < 0)
		return -1;
	start->user = user;
	if (!env_get(&own, "HOME") && !env_get(&start->env, "HOME"))
		list_add(&start->env, format("HOME=%s", user->home ? user->home : "/"));
	return 0;
}

int docker_exec(struct call *call, struct error *err)
{
	const struct flags *flags = &call->flags;
	struct container container;
	struct program_start start = {AGENT_EXEC, flags->folder, .reads = flags->interactive,
				      .has_terminal = flags->tty, .is_detached = flags->detach};

	if (container_find(&call->engine, call->operands.items[0], &container, err) < 0 ||
	    check_terminal(call, err) < 0 || container_variables(call, &start.env, err) < 0 ||
	    (flags->user && change_user(call, &container, &start, err) < 0))
		return -1;
	if (!start.folder)
		start.folder = json_string_value(setting(&container, "WorkingDir"));
	list_add_all(&start.argv, (const char *const *)call->operands.items + 1);
	return container_run(&container, &start, err);
}

int docker_wait(struct call *call, const struct container *container, struct error *err)
{
	struct agent_reply reply;

	(void)call;
	return agent_ask(container, AGENT_WAIT, 0, &reply, NULL, err) < 0
		       ? -1
		       : printf("%d\n", reply.status) < 0;
}

static int signal_named(const struct call *call, int usual, struct error *err)
{
	static const struct {
		const char *name;
		int number;
	} signals[] = {{"HUP", SIGHUP},	  {"INT", SIGINT},   {"QUIT", SIGQUIT}, {"KILL", SIGKILL},
		       {"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"TERM", SIGTERM}};
	const char *name = call->flags.signal;
	uint64_t number;

	if (!name)
		return usual;
	TABLE_EACH (row, signals)
		if (equal(name, row->name) || equal(after_prefix(name, "SIG"), row->name))
			return row->number;
	if (parse_number(name, NSIG - 1, &number))
		return (int)number;
	return fail(err, "%s: unknown signal '%s'\nwrite its number", call->command, name);
}

int docker_kill(struct call *call, const struct container *container, struct error *err)
{
	int signal = signal_named(call, SIGKILL, err);
	struct agent_reply reply;

	if (signal < 0 || agent_ask(container, AGENT_SIGNAL, signal, &reply, NULL, err) < 0)
		return -1;
	if (reply.state != AGENT_RUNNING)
		return fail(err, "the container %s is not running\n`docker rm` removes it",
			    container->name);
	if (signal == SIGKILL && agent_ask(container, AGENT_WAIT, 0, &reply, NULL, err) < 0)
		return -1;
	return puts(container->name) < 0;
}

int docker_stop(struct call *call, const struct container *container, struct error *err)
{
	const struct agent_request waiting = {.verb = AGENT_WAIT};
	int64_t seconds = call->flags.seconds < 0 ? USUAL_GRACE : call->flags.seconds;
	AUTO_CLOSE int connection = agent_connect(container, err);
	int signal = connection < 0 ? -1 : signal_named(call, SIGTERM, err);
	struct agent_reply reply;

	if (signal < 0 || agent_ask(container, AGENT_SIGNAL, signal, &reply, NULL, err) < 0)
		return -1;
	packet_send(connection, &waiting, sizeof(waiting), NULL, 0);
	if (ppoll(&(struct pollfd){connection, POLLIN, 0}, 1, &(struct timespec){.tv_sec = seconds},
		  NULL) <= 0 &&
	    agent_ask(container, AGENT_SIGNAL, SIGKILL, &reply, NULL, err) < 0)
		return -1;
	return agent_await(container, connection, &reply, NULL, err) < 0
		       ? -1
		       : puts(container->name) < 0;
}

static bool is_running(const struct container *container)
{
	struct agent_reply reply;

	return agent_ask(container, AGENT_STATE, 0, &reply, NULL, IGNORED) == 0 &&
	       reply.state == AGENT_RUNNING;
}

int docker_remove(struct call *call, struct error *err)
{
	LIST_EACH (const char, name, call->operands) {
		struct container container;

		if (container_find(&call->engine, name, &container, err) < 0) {
			if (call->flags.force)
				continue;
			return -1;
		}
		if (!call->flags.force && is_running(&container))
			return fail(err,
				    "the container %s is running\nstop it first, or give --force",
				    name);
		if (container_remove(&call->engine, &container, err) < 0)
			return -1;
		puts(name);
	}
	return 0;
}

int docker_logs(struct call *call, const struct container *container, struct error *err)
{
	AUTO_CLOSE int output = open(container_log(container, STDOUT_FILENO), O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int errors = open(container_log(container, STDERR_FILENO), O_RDONLY | O_CLOEXEC);

	if (output < 0 || errors < 0)
		return fail(
			err,
			"crossbox keeps output only of a detached container, and %s has not run so\n"
			"read it from `docker run` or `docker start --attach`",
			container->name);
	for (;;) {
		bool goes_on = call->flags.follows && is_running(container);

		if (fd_copy(output, STDOUT_FILENO) < 0 || fd_copy(errors, STDERR_FILENO) < 0)
			return fail_errno(err, "cannot print the output of %s", container->name);
		if (!goes_on)
			return 0;
		usleep(FOLLOW_MICROSECONDS);
	}
}

/* A container whose run was killed from outside is dead. */
static json_t *state_of(const struct container *container)
{
	static const char *const names[] = {"created", "running", "exited"};
	struct agent_reply reply = {0};
	bool answers = agent_ask(container, AGENT_STATE, 0, &reply, NULL, IGNORED) == 0 &&
		       reply.state < COUNT_OF(names);

	return json_pack("{ss sb si}", "Status", answers ? names[reply.state] : "dead", "Running",
			 reply.state == AGENT_RUNNING, "ExitCode", reply.status);
}

int docker_inspect(struct call *call, struct error *err)
{
	json_auto_t *all = json_array();
	const char *type = call->flags.type;
	struct container container;

	if (type && !text_matches(type, "container|image"))
		return fail(
			err,
			"%s: crossbox has no objects of the type '%s'\nwrite container or image",
			call->command, type);
	if (type ? equal(type, "image")
		 : container_find(&call->engine, call->operands.items[0], &container, err) < 0)
		return docker_inspect_image(call, err);
	LIST_EACH (const char, name, call->operands) {
		if (container_find(&call->engine, name, &container, err) < 0)
			return -1;
		json_object_set_new(container.record, "State", state_of(&container));
		json_object_del(container.record, "Order");
		json_array_append_new(all, container.record);
		if (call->flags.format && template_print(call, container.record, err) < 0)
			return -1;
	}
	return call->flags.format ? 0 : template_print(call, all, err);
}

int docker_list(struct call *call, struct error *err)
{
	if (call->flags.quiet)
		call->flags.format = "{{.ID}}";
	if (!call->flags.format) {
		puts("CONTAINER ID\tIMAGE\tSTATE\tNAMES");
		call->flags.format = "{{.ID}}\t{{.Image}}\t{{.State}}\t{{.Names}}";
	}
	LIST_EACH (struct container, one, containers_all(&call->engine)) {
		if (container_find(&call->engine, one->name, one, IGNORED) < 0)
			continue;

		const char *state = json_text(state_of(one), "Status");
		json_auto_t *row = json_pack(
			"{ss sO ss ss}", "ID", text_copy(json_text(one->record, "Id"), SHORT_ID),
			"Image", setting(one, "Image"), "State", state, "Names", one->name);

		if ((call->flags.all || equal(state, "running")) &&
		    template_print(call, row, err) < 0)
			return -1;
	}
	return 0;
}
