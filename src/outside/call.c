/* One call of an outside folder's command. The tool is looked up on the box's PATH and never on the
 * caller's, so a command cannot find itself. */
#include "box/places.h"
#include "outside/outside.h"

/* The tree that a run of this box around us uses, or NULL: nvcc -ccbin DIR/bin/g++ comes here
 * twice. */
static const char *enclosing_tree(const struct plan *plan)
{
	const char *folders = getenv("PATH");

	LIST_EACH (const char, tree, LIST_OF(VIEW_ROOT, VIEW_WRAPPED))
		if (getenv(RUN_VARIABLE) && folders && strstr(folders, path_join(plan->view, tree)))
			return path_join(plan->view, tree);
	return NULL;
}

/* A process has one tracer, so a second run could not start what it builds. */
static int join_run(const struct plan *plan, const char *tree, struct error *err)
{
	const struct plan bare = {.box_env = plan->box_env};
	struct list env = plan_environment(&bare, tree), command = {0};
	const char *name = plan->argv.items[0], *path = path_search(name, env_get(&env, "PATH"));

	LIST_ADD(&command, path_join(tree, TOOLS_DISPATCHER), "--run", path);
	list_append(&command, plan->argv);
	if (path)
		execv(command.items[0], list_argv(&command));
	error_set(err, errno, "cannot run %s in the box", name);
	err->status = path ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND;
	return -1;
}

int outside_call(struct launch *launch, const char *folder, struct error *err)
{
	const char *tree = enclosing_tree(&launch->plan);
	struct outcome outcome;

	if (tree)
		return join_run(&launch->plan, tree, err);
	if (outside_renew_root(folder, launch_root(launch), err) < 0)
		return -1;
	/* A warning would land in every compiler's output, where build systems read it. */
	launch->plan.is_quiet = true;
	return launch_run(launch, &outcome, err) < 0 ? -1 : outcome.status;
}
