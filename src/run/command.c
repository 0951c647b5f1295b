/* A command that a person watches: what `run` and `shell` add around the launch. */
#include "run/launch.h"

/* The caller's own history file would let a build plant commands in the caller's shell. */
static void plan_history(struct plan *plan)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
	const char *folder = NULL;

	if (state && *state == '/')
		folder = path_join(state, "crossbox");
	else if (home && *home == '/')
		folder = path_join(home, ".local/state/crossbox");
	if (!folder || folder_make(folder) < 0)
		return;
	folder = path_absolute(folder);
	plan_mount(plan, MOUNT_WRITABLE, folder, folder);
	env_set(&plan->env, format("HISTFILE=%s/history", folder));
}

const char *shell_prompt(const char *box)
{
	char *name = format("%s", path_base(box));

	/* A shell expands these in its prompt, and would run a command that is in the name. */
	for (char *at = name; (at = strpbrk(at, "$`\\!")); at++)
		*at = '_';
	return format("PS1=[%s] \\w \\$ ", name);
}

struct list shell_command(int root)
{
	return inroot_exists(root, "/bin/bash") ? LIST_OF("/bin/bash", "--norc")
						: LIST_OF("/bin/sh");
}

void launch_plan_shell(struct launch *launch, struct list *argv)
{
	AUTO_CLOSE int root = open(launch_root(launch), O_PATH | O_CLOEXEC);
	const char *root_name = launch->request->choice.root;

	if (!env_get(&launch->plan.env, "PS1"))
		env_set(&launch->plan.env,
			shell_prompt(root_name ? path_absolute(root_name) : launch->box.name));
	plan_history(&launch->plan);
	*argv = shell_command(root);
}

void launch_remark(const struct launch *launch)
{
	if (launch->remarks.count && is_building_layer())
		return;
	LIST_EACH (const char, remark, launch->remarks)
		notice("%s", remark);
}

void launch_suggest_top(const struct launch *launch)
{
	const char *top = launch->request->project.top;
	const struct mount *mount = top ? plan_mount_at(&launch->plan, top) : NULL;

	if (mount && mount->kind == MOUNT_READ_ONLY && !launch->plan.is_unconfined &&
	    !equal(top, path_absolute(".")))
		notice("the rest of the project in %s is read-only: if the command writes there, add --top",
		       top);
}

int launch_run_and_report(struct launch *launch, struct error *err)
{
	const char *debug_folder = NULL;
	struct outcome outcome;

	if (variables_check_install(launch->request, &launch->plan, err) < 0 ||
	    named_paths_find(&launch->plan, err) < 0)
		return -1;
	if (launch->request->debug && !(debug_folder = debugger_prepare(launch, err)))
		return -1;

	int result = launch_run(launch, &outcome, err);

	if (debug_folder &&
	    !path_exists(path_join(launch->plan.settings.debug_folder, DEBUG_PROGRAM)))
		notice("--debug: no emulated program named %s was started", launch->request->debug);
	if (debug_folder)
		tree_remove(AT_FDCWD, debug_folder, IGNORED);
	if (result < 0)
		return -1;
	if (launch->request->stats)
		stats_print(outcome.stats);
	return outcome.status;
}
