/* Before a command starts, the tools that no layer of packages brought get their twins: those of an
 * image or a root, and of the project's venvs and conda environments. See
 * wrappers/protocol/pairs.h. Each state of such a place is looked through once. */
#include "run/launch.h"

#include "store/store.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/protocol/pairs.h"

enum { MOST_NEIGHBOURS = 256, RETRY_SECONDS = 300, LASTING_SECONDS = 1 << 30 };

struct places {
	const struct plan *plan;
	struct list folders; /* as the box sees them */
	struct list facts;   /* that change when a package is installed there */
};

static bool add_time(struct places *places, const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return false;
	list_add(&places->facts, format("%s %lld.%ld", path, (long long)status.st_ctim.tv_sec,
					status.st_ctim.tv_nsec));
	return true;
}

static bool add_databases(struct places *places, const char *root)
{
	bool has_one = false;

	LIST_EACH (const char, database,
		   LIST_OF("var/lib/dpkg/status", "lib/apk/db/installed", "var/lib/rpm", "opt",
			   "usr/local", "usr/local/bin"))
		has_one |= add_time(places, path_join(root, database));
	return has_one;
}

/* A link that a build has left may lead anywhere on the host. */
static void add_environment(struct places *places, const struct mount *mount, const char *guest)
{
	const char *host = path_join(mount->host, path_below(guest, mount->guest));

	if (text_in(&places->folders, guest) || !path_exists(path_join(host, "bin")) ||
	    !path_below(path_absolute(host), path_absolute(mount->host)) ||
	    !(add_time(places, path_join(host, "conda-meta")) ||
	      add_time(places, path_join(host, "pyvenv.cfg"))))
		return;
	LIST_EACH (const char, name, tree_names(AT_FDCWD, path_join(host, "lib")))
		if (after_prefix(name, "python"))
			add_time(places, format("%s/lib/%s/site-packages", host, name));
	list_add(&places->folders, guest);
}

/* Only one that the host has, since no other outlasts a run. */
static void add_if_bound(struct places *places, const char *guest)
{
	const struct mount *mount =
		guest && *guest == '/' ? plan_mount_at(places->plan, guest) : NULL;

	if (mount)
		add_environment(places, mount, guest);
}

static void add_children(struct places *places, const char *folder)
{
	DIR *list = opendir(folder);
	const struct dirent *entry;

	for (int count = 0; list && count < MOST_NEIGHBOURS && (entry = readdir(list)); count++)
		if (entry->d_type != DT_REG && !text_matches(entry->d_name, ".|..|.git"))
			add_if_bound(places, path_join(folder, entry->d_name));
	if (list)
		closedir(list);
}

static const char *variable(const struct plan *plan, const char *name)
{
	return env_get(&plan->env, name) ? env_get(&plan->env, name)
					 : env_get(&plan->box_env, name);
}

static void find_places(const struct launch *launch, struct places *places)
{
	const struct plan *plan = places->plan;
	const char *command = list_argv(&plan->argv)[0], *top = launch->request->project.top;
	bool has_changes = plan->upper.changes && add_databases(places, plan->upper.changes);

	if (plan->root)
		add_databases(places, plan->root);
	if (plan->root || has_changes || path_exists(path_join(plan->view, VIEW_HAS_STRANGERS)))
		list_add(&places->folders, "/");
	LIST_EACH (const struct mount, mount, plan->mounts)
		add_environment(places, mount, mount->guest);
	if (!launch->request->is_container)
		add_children(places, plan->folder);
	if (top && !equal(top, plan->folder) && !launch->request->is_container)
		add_children(places, top);
	LIST_EACH (const char, folder, text_split(variable(plan, "PATH"), ":"))
		add_if_bound(places, path_folder(folder));
	if (command && strchr(command, '/'))
		add_if_bound(places,
			     path_clean(format("%s/%s/../..", *command == '/' ? "" : plan->folder,
					       command)));
}

/* With a network, a library's twin is fetched at its first call, and most are never called. */
static bool wants_libraries(const struct launch *launch)
{
	return launch->plan.settings.has_gpu && !launch->plan.settings.may_ask;
}

static void set_helper(struct plan *plan, const struct request *request)
{
	plan->pairer = LIST_OF(installed_program(HELPER_PROGRAM), PAIRS_OPTION,
			       format("%s,%s", request->choice.offline ? PAIRS_OFFLINE : "",
				      request->builds_twins ? PAIRS_BUILD : ""));
	plan->settings.may_ask = true;
	plan->settings.builds_twins = request->builds_twins;
}

/* The box's programs get no network and change nothing of the host's. */
static struct plan plan_survey(const struct launch *launch, const struct list *folders)
{
	const struct plan *whole = &launch->plan;
	struct plan plan;

	plan_init(&plan);
	plan.view = whole->view;
	plan.root = whole->root;
	plan.pairs = whole->pairs;
	plan.upper = whole->upper;
	plan.uid = whole->uid;
	plan.gid = whole->gid;
	plan.acts_as_root = whole->acts_as_root;
	plan.isolation = whole->isolation;
	plan.exec_mode = whole->exec_mode;
	plan.notices = whole->notices;
	plan.limits = (struct limits){whole->limits.memory, .pids = whole->limits.pids};
	plan.folder = "/";
	plan.hostname = whole->hostname;
	plan.is_quiet = true;
	plan.settings.has_gpu = wants_libraries(launch);
	plan.streams[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
	memcpy(plan.settings.cpu_arch, whole->settings.cpu_arch, sizeof(plan.settings.cpu_arch));
	LIST_EACH (const char, folder, *folders) {
		const struct mount *mount =
			equal(folder, "/") ? NULL : plan_mount_at(whole, folder);

		if (mount)
			plan_mount(&plan, MOUNT_READ_ONLY,
				   path_absolute(path_join(mount->host,
							   path_below(folder, mount->guest))),
				   folder);
	}
	mounts_sort(&plan);
	plan.keeps_tmp = !plan.mounts.count;
	LIST_ADD(&plan.argv, TOOLS_DISPATCHER, SURVEY_OPTION);
	list_append(&plan.argv, *folders);
	set_helper(&plan, launch->request);
	return plan;
}

static bool may_write(const struct plan *plan)
{
	return plan->pairs && !plan->is_unconfined && equal(plan->settings.cpu_arch, "aarch64") &&
	       access(plan->pairs, W_OK) == 0;
}

static void forget_refusals(const char *pairs)
{
	const char *folder = path_join(pairs, PAIRS_CLAIMS);
	struct stat status;

	LIST_EACH (const char, name, tree_names(AT_FDCWD, folder))
		if (stat(path_join(folder, name), &status) == 0 && status.st_size)
			unlink(path_join(folder, name));
}

void survey_plan(struct launch *launch)
{
	struct plan *plan = &launch->plan;

	if (!plan->view || is_building_layer() || pairs_hold(pairs_folder(), LOCK_SH) < 0)
		return;
	plan->pairs = pairs_folder();
	if (plan->is_unconfined)
		snprintf(plan->settings.pairs, sizeof(plan->settings.pairs), "%s", plan->pairs);
	if ((launch->request->shares_network || launch->request->only_asks) &&
	    (!launch->request->emulate || launch->request->has_gpu) && may_write(plan))
		set_helper(plan, launch->request);
}

int survey_before(const struct launch *launch, struct error *err)
{
	const struct request *request = launch->request;
	struct places places = {.plan = &launch->plan};
	struct outcome outcome;
	struct stat status;

	if (!launch->plan.pairs || launch->plan.is_unconfined ||
	    (request->emulate && !request->has_gpu))
		return 0;
	if (request->renews_twins && !request->choice.offline)
		forget_refusals(launch->plan.pairs);
	find_places(launch, &places);
	if (wants_libraries(launch))
		list_add(&places.facts, GPU_WORD);
	if (request->builds_twins ||
	    (wants_libraries(launch) &&
	     !path_exists(format("%s/" VIEW_ROOT TOOLS_GLUE "/" DRIVER_STEM, launch->plan.view))))
		text_add_once(&places.folders, "/");
	if (!places.folders.count)
		return 0;
	list_append(&places.facts, places.folders);
	LIST_ADD(&places.facts, launch->plan.view, request->choice.offline ? PAIRS_OFFLINE : "");

	const char *mark = format("%s/" PAIRS_SURVEYS "/%s", launch->plan.pairs,
				  store_name_for(&places.facts));

	if ((!request->renews_twins && stat(mark, &status) == 0 && status.st_mtime > time(NULL)) ||
	    !may_write(&launch->plan))
		return 0;

	struct plan plan = plan_survey(launch, &places.folders);
	AUTO_CLOSE int input = plan.streams[STDIN_FILENO];

	/* What keeps this from starting will keep the command from it too, and be said then. */
	if (sandbox_run(&plan, &outcome, request->renews_twins ? err : IGNORED) < 0)
		return request->renews_twins ? -1 : 0;
	if (outcome.status > STATUS_SIGNAL || (outcome.status && request->builds_twins)) {
		*err = (struct error){.status =
					      outcome.status > STATUS_SIGNAL ? outcome.status : 0};
		return -1;
	}
	pairs_mark(mark, "", outcome.status ? RETRY_SECONDS : LASTING_SECONDS);
	return 0;
}
