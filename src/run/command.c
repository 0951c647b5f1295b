/* A command that a person watches: what `run` and `shell` add around the launch. */
#include "run/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "run/protect.h"

enum { MOST_SEARCHED = 50000 };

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

void launch_plan_shell(struct launch *launch, struct list *argv)
{
	AUTO_CLOSE int root = open(launch_root(launch), O_PATH | O_CLOEXEC);
	AUTO_CLOSE int bash = inroot_open(root, "/bin/bash", O_PATH, 0);
	const char *root_name = launch->request->choice.root;
	char *name =
		format("%s", path_base(root_name ? path_absolute(root_name) : launch->box.name));

	/* A shell expands these in its prompt, and would run a command that is in the name. */
	for (char *at = name; (at = strpbrk(at, "$`\\!")); at++)
		*at = '_';
	if (!env_get(&launch->plan.env, "PS1"))
		env_set(&launch->plan.env, format("PS1=[%s] \\w \\$ ", name));
	plan_history(&launch->plan);
	if (bash >= 0)
		LIST_ADD(argv, "/bin/bash", "--norc");
	else
		list_add(argv, "/bin/sh");
}

/* gdb's commands lie outside the folder that the box can write, since gdb runs on the host. */
static const char *prepare_debugger(struct launch *launch, struct error *err)
{
	struct run_settings *settings = &launch->plan.settings;
	const char *folder = folder_make_temporary("crossbox-");
	const char *shared = folder ? path_join(folder, "box") : NULL;

	if (!folder || folder_make(shared) < 0 ||
	    file_write(AT_FDCWD, path_join(folder, "gdbinit"),
		       format("set sysroot %s%s\nfile \"%s/" DEBUG_PROGRAM "\"\n"
			      "target remote %s/" DEBUG_SOCKET "\n",
			      launch_root(launch), launch->box.sysroot, shared, shared),
		       0600) < 0) {
		error_set(err, errno, "cannot make a folder for gdb");
		error_add_line(err, "set TMPDIR to a folder that can be written");
		return NULL;
	}
	snprintf(settings->debug_folder, sizeof(settings->debug_folder), "%s", shared);
	plan_mount(&launch->plan, MOUNT_WRITABLE, shared, shared);
	notice("when %s has stopped, attach with: gdb-multiarch -x %s", settings->debug,
	       text_quote(path_join(folder, "gdbinit")));
	return folder;
}

struct fresh_program {
	time_t since;
	size_t seen;
	const char *found;
};

static int find_fresh_program(const struct tree_entry *entry, void *context, struct error *err)
{
	struct fresh_program *fresh = context;
	struct program program;

	if (S_ISREG(entry->status.st_mode) && (entry->status.st_mode & S_IXUSR) &&
	    entry->status.st_ctime >= fresh->since &&
	    program_read_at(entry->dir, entry->name, &program) == 0 &&
	    program.kind == PROGRAM_FOREIGN && program.has_entry)
		fresh->found = format("%s", entry->path);
	return fresh->found || ++fresh->seen > MOST_SEARCHED ? fail(err, "enough") : 0;
}

/* In wrap mode the failed exec is between a build tool and the kernel, and we never see it. */
static void explain_wrap_failure(time_t began)
{
	struct fresh_program fresh = {.since = began};
	struct error ignored;

	tree_walk(AT_FDCWD, ".", find_fresh_program, &fresh, &ignored);
	if (fresh.found)
		notice("in wrap mode a program built during the run, such as %s, cannot be started by it "
		       "(\"Exec format error\"): only the box's own programs are wrapped\n"
		       "it runs as a command of its own: crossbox run -- %s",
		       fresh.found, text_quote(format("./%s", fresh.found)));
}

void launch_remark(const struct launch *launch)
{
	if (launch->remarks.count && is_building_layer())
		return;
	LIST_EACH (const char, remark, &launch->remarks)
		notice("%s", remark);
}

void launch_suggest_top(const struct launch *launch)
{
	const char *here = path_absolute(".");
	struct project project;
	struct error none;

	if (launch->request->binds_project || launch->plan.is_unconfined || is_building_layer() ||
	    project_find(&project, &none) < 0 || equal(project.top, here))
		return;
	LIST_EACH (const struct mount, mount, &launch->plan.mounts)
		if (path_below(project.top, mount->host))
			return;
	notice("the box has only this folder of the project in %s: if the command needs more, add "
	       "--top",
	       project.top);
}

int launch_run_and_report(struct launch *launch, struct error *err)
{
	const char *debug_folder = NULL;
	time_t began = time(NULL);
	struct outcome outcome;
	struct error ignored;

	if (launch->request->debug && !(debug_folder = prepare_debugger(launch, err)))
		return -1;

	int result = launch_run(launch, &outcome, err);

	if (debug_folder &&
	    !path_exists(path_join(launch->plan.settings.debug_folder, DEBUG_PROGRAM)))
		notice("--debug: no emulated program named %s was started", launch->request->debug);
	if (debug_folder)
		tree_remove(AT_FDCWD, debug_folder, &ignored);
	if (result < 0)
		return -1;
	if (launch->request->stats)
		stats_print(outcome.stats);
	if (outcome.status && outcome.modes.exec == EXEC_WRAP)
		explain_wrap_failure(began);
	return outcome.status;
}
