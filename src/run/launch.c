#include "run/launch.h"

#include "box/allow.h"
#include "box/places.h"
#include "run/options.h"
#include "sandbox/mounts/mounts.h"
#include "view/open.h"

/* An exported image is a box's wrapped tree, and its own default box. */
static bool is_in_image(const struct box_choice *choice)
{
	const char *variable = getenv("CROSSBOX_BOX");

	return !choice->name && !choice->root && !choice->layers.count &&
	       !(variable && *variable) && path_exists(TOOLS_TABLE) &&
	       !path_exists(TOOLS_RUN "/" RUN_SETTINGS);
}

static bool gets_namespaces(const struct plan *plan)
{
	return plan->isolation == ISOLATION_NAMESPACE ||
	       (plan->isolation == ISOLATION_AUTO && sandbox_has_namespaces());
}

/* A root alone is used where it lies, for as long as the modes allow. */
static int find_files(struct launch *launch, struct error *err)
{
	const struct box_choice *choice = &launch->request->choice;
	struct plan *plan = &launch->plan;

	if (!choice->root || choice->layers.count)
		return view_need(choice, &launch->box, &plan->view, err);
	plan->root = path_absolute(choice->root);
	return view_of_emulator(launch->request->has_gpu, choice->offline, &plan->view, err);
}

static const char *emulator_of(const struct box *box)
{
	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer_text(layer, "role"), "emulator") && box->arch->qemu)
			return path_join(layer_place(layer), box->arch->qemu);
	return NULL;
}

/* Asked now: qemu would object only when the first emulated program starts, if one does. It is
 * a layer's program, so it is asked inside the box. */
static int check_cpu(const struct launch *launch, struct error *err)
{
	const char *cpu = launch->request->cpu, *qemu = cpu ? emulator_of(&launch->box) : NULL;

	if (!qemu)
		return 0;

	AUTO_CLOSE int answer = memfd_create("processors", MFD_CLOEXEC);
	struct launch asking = *launch;
	struct outcome outcome;

	LIST_ADD(&asking.plan.argv, qemu, "-cpu", "help");
	asking.plan.streams[STDOUT_FILENO] = answer;
	asking.plan.status_fd = -1;
	asking.plan.is_quiet = true;
	asking.plan.router = (struct list){0};
	if (launch_run(&asking, &outcome, err) < 0)
		return -1;

	const char *text = fd_read_back(answer, 1 << 20, NULL);
	struct list known = text_split(text ? strchr(text, '\n') : NULL, " \n");
	const char *model = text_before(cpu, ",");

	if (!known.count || text_in(&known, model))
		return 0;
	return fail(err, "--cpu: qemu has no processor '%s' for %s\n%s", model,
		    launch->box.arch->name, text_suggest(model, &known));
}

/* ccache judges a toolchain by its driver alone. A view's name stands for all that is behind it. */
static void name_compiler_cache(struct plan *plan)
{
	if (plan->view && !plan->root && !env_get(&plan->box_env, "CCACHE_NAMESPACE"))
		env_set(&plan->box_env,
			format("CCACHE_NAMESPACE=crossbox-%s", path_base(plan->view)));
}

/* A layer's build depends on its box file and its lock, and on nothing around it. */
static int complete_request(struct launch *launch, struct request *request, struct error *err)
{
	if (request_add_variables(request, err) < 0)
		return -1;
	if (launch->box.run.count && !is_building_layer() && !request->renews_twins &&
	    request_add_defaults(request, &launch->box, err) < 0)
		return -1;
	if (request->isolation == ISOLATION_NONE) /* a pull runs the box's programs too */
		setenv(ISOLATION_VARIABLE, "none", 1);
	if (!request->outside && !is_building_layer() && project_find(&request->project, err) < 0) {
		if (request->binds_project)
			return -1;
		request->project = (struct project){0};
	}
	if (request->project.remark)
		list_add(&launch->remarks, request->project.remark);
	return 0;
}

/* Debian's mark keeps pip from changing a system that apt manages. With namespaces, what pip
 * changes is this run's own copy; without, it would be the store. */
static void let_pip_install(struct plan *plan)
{
	if (!env_get(&plan->box_env, "PIP_BREAK_SYSTEM_PACKAGES") && gets_namespaces(plan))
		env_set(&plan->box_env, "PIP_BREAK_SYSTEM_PACKAGES=1");
}

static void plan_caller_settings(struct launch *launch)
{
	const struct request *request = launch->request;

	if (launch->plan.is_unconfined)
		return;
	variables_remark(request, &launch->box, &launch->plan, &launch->remarks);
	if (!request->shares_network)
		return;
	pip_index_plan(request, &launch->plan, &launch->remarks);
	let_pip_install(&launch->plan);
}

/* Before any download, so that a machine without a GPU says so at once. */
static int plan_gpu(struct launch *launch, struct request *request, struct error *err)
{
	struct list with = {0};

	if (!request->has_gpu)
		return 0;
	launch->plan.settings.has_gpu = true;
	if (gpu_find_driver(&launch->plan.gpu, err) < 0)
		return -1;
	if (launch->plan.in_image || (request->choice.root && !request->choice.layers.count))
		return 0;
	list_append(&with, request->choice.with);
	list_add(&with, GPU_WORD);
	request->choice.with = with;
	return box_load(&request->choice, &launch->box, err);
}

static int check_gpu(const struct launch *launch, struct error *err)
{
	const struct plan *plan = &launch->plan;

	return launch->request->has_gpu
		       ? gpu_check_box(&plan->gpu,
				       plan->view ? path_join(plan->view, VIEW_ROOT) : "/", err)
		       : 0;
}

static int prepare_in_image(struct launch *launch, struct request *request, struct error *err)
{
	launch->box = (struct box){.name = "image", .sysroot = ""};
	if (request->choice.with.count)
		return fail(err, "--with cannot add to an exported image\n"
				 "give it to `crossbox export`, or name a box with --box");
	if (complete_request(launch, request, err) < 0 ||
	    request_plan(request, NULL, &launch->plan, err) < 0 ||
	    plan_gpu(launch, request, err) < 0 || check_gpu(launch, err) < 0)
		return -1;
	return cache_plan(request, &launch->cache, &launch->plan, err);
}

int launch_prepare(const struct request *asked, struct launch *launch, struct error *err)
{
	struct request *request = COPY(asked);

	*launch = (struct launch){.request = request};
	if (is_in_image(&asked->choice))
		return prepare_in_image(launch, request, err);
	if (box_load(&asked->choice, &launch->box, err) < 0 ||
	    complete_request(launch, request, err) < 0)
		return -1;

	const char *allowances = allow_folder();

	if (request_plan(request, &launch->box, &launch->plan, err) < 0 ||
	    cache_plan(request, &launch->cache, &launch->plan, err) < 0 ||
	    protect_check(request, &launch->plan, allowances, err) < 0 ||
	    plan_gpu(launch, request, err) < 0 || find_files(launch, err) < 0 ||
	    check_gpu(launch, err) < 0)
		return -1;
	survey_plan(launch);
	name_compiler_cache(&launch->plan);
	plan_caller_settings(launch);
	protect_own_folders(&launch->plan, allowances, launch->cache.folder);
	if (check_cpu(launch, err) < 0)
		return -1;
	if (!request->persist || request->isolation == ISOLATION_NONE)
		return 0;
	return persist_open(path_absolute(request->persist), &launch->plan.upper, err);
}

int launch_run(struct launch *launch, struct outcome *outcome, struct error *err)
{
	if (survey_before(launch, err) < 0 || cache_begin(&launch->cache, &launch->plan, err) < 0)
		return -1;

	int result = sandbox_run(&launch->plan, outcome, err);

	cache_finish(&launch->cache, &launch->plan);
	return result;
}

const char *launch_root(const struct launch *launch)
{
	const struct plan *plan = &launch->plan;

	if (plan->root)
		return plan->root;
	return plan->view ? path_join(plan->view, VIEW_ROOT) : "/";
}

void launch_on_copy(struct launch *launch, const char *copy)
{
	struct plan *plan = &launch->plan;
	const char *here = request_workspace(launch->request);
	const char *git = launch->request->project.git_folder;
	struct list kept = {0};

	LIST_EACH (struct mount, mount, plan->mounts) {
		if (equal(mount->host, here) && equal(mount->guest, here)) {
			mount->host = copy;
			mount->guest = plan->is_unconfined ? copy : here;
		}
		/* It is not copied, and one run must leave nothing there for the next. */
		if (equal(mount->host, git) && equal(mount->guest, git))
			mount->kind = MOUNT_READ_ONLY;
		/* What was kept read-only in the folder is not in the copy. */
		if (!mount->is_precaution || !path_below(mount->guest, here))
			list_add(&kept, mount);
	}
	plan->mounts = kept;
	if (plan->is_unconfined && path_below(plan->folder, here))
		plan->folder = path_join(copy, path_below(plan->folder, here));
}
