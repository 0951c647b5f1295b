/* --shell-on-failure. A client such as cibuildwheel removes its container before it fails, so the
 * last one that was removed is only set aside. */
#include "engine/internal.h"
#include "run/launch.h"

static struct container *kept_container(const struct engine *engine)
{
	return container_at(path_join(engine->folder, ENGINE_LAST));
}

int container_remove(const struct engine *engine, const struct container *container,
		     struct error *err)
{
	struct agent_reply reply;

	if (!engine->request.opens_shell ||
	    agent_ask(container, AGENT_SIGNAL, SIGKILL, &reply, NULL, IGNORED) < 0 ||
	    agent_ask(container, AGENT_WAIT, 0, &reply, NULL, IGNORED) < 0)
		return container_end(engine, container, err);

	AUTO_CLOSE int guard = open(engine->folder, O_RDONLY | O_CLOEXEC);

	flock(guard, LOCK_EX);

	const struct container *kept = kept_container(engine);

	if (kept->record && container_end(engine, kept, err) < 0)
		return -1;
	return rename(container->folder, kept->folder) == 0 ? 0
							    : container_end(engine, container, err);
}

static struct list containers_with_kept(const struct engine *engine)
{
	struct list all = containers_all(engine);

	if (kept_container(engine)->record)
		list_add(&all, kept_container(engine));
	return all;
}

int containers_end(const struct engine *engine, struct error *err)
{
	LIST_EACH (const struct container, container, containers_with_kept(engine))
		if (container_end(engine, container, err) < 0)
			return -1;
	return 0;
}

static double order_of(const struct container *container)
{
	return container ? json_real_value(json_object_get(container->record, "Order")) : 0;
}

void last_container_enter(const struct engine *engine, int status)
{
	const struct container *last = NULL;
	struct agent_reply reply;
	struct error err = {0};

	LIST_EACH (const struct container, container, containers_with_kept(engine))
		if (order_of(container) > order_of(last))
			last = container;

	AUTO_CLOSE int root = last ? container_root(last, IGNORED) : -1;

	if (root < 0 || agent_ask(last, AGENT_STATE, 0, &reply, NULL, IGNORED) < 0)
		return;

	const json_t *settings = json_object_get(last->record, "Config");
	const struct program_start start = {
		reply.state == AGENT_RUNNING ? AGENT_EXEC : AGENT_START,
		json_text(settings, "WorkingDir"),
		LIST_OF(shell_prompt(json_text(settings, "Image"))),
		shell_command(root),
		.reads = true,
		.has_terminal = isatty(STDIN_FILENO),
	};

	notice("the command failed with status %d; this shell is in its last container", status);
	if (container_run(last, &start, &err) < 0)
		error_report(&err);
}
