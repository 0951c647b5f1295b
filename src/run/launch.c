#include "run/launch.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "box/places.h"
#include "view/open.h"

/* An exported image is a box's wrapped tree, and its own default box. */
static bool is_in_image(const struct box_choice *choice)
{
	const char *variable = getenv("CROSSBOX_BOX");

	return !choice->name && !choice->root && !choice->layers.count &&
	       !(variable && *variable) && path_exists(TOOLS_TABLE) &&
	       !path_exists(TOOLS_RUN "/" RUN_SETTINGS);
}

/* A root alone is used where it lies, for as long as the modes allow. */
static int find_files(struct launch *launch, struct error *err)
{
	const struct box_choice *choice = &launch->request->choice;
	struct plan *plan = &launch->plan;

	if (!choice->root || choice->layers.count)
		return view_need(choice, &launch->box, &plan->view, err);
	plan->root = path_absolute(choice->root);
	return view_for_root(true, choice->offline, &plan->view, err);
}

static const char *emulator_of(const struct box *box)
{
	LIST_EACH (const struct layer, layer, &box->layers)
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
	if (launch_run(&asking, &outcome, err) < 0)
		return -1;

	const char *text = lseek(answer, 0, SEEK_SET) < 0 ? NULL : fd_read(answer, 1 << 20, NULL);
	struct list known = text_split(text && strchr(text, '\n') ? strchr(text, '\n') : "", " \n");
	const char *model = text_copy(cpu, strcspn(cpu, ","));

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

int launch_prepare(const struct request *request, struct launch *launch, struct error *err)
{
	launch->request = request;
	if (is_in_image(&request->choice)) {
		launch->box = (struct box){.name = "image", .sysroot = ""};
		return request_plan(request, NULL, &launch->plan, err);
	}
	if (box_load(&request->choice, &launch->box, err) < 0 ||
	    request_plan(request, &launch->box, &launch->plan, err) < 0 ||
	    find_files(launch, err) < 0)
		return -1;
	name_compiler_cache(&launch->plan);
	/* A build that could write to the store would change every later one. */
	plan_protect(&launch->plan, store_folder());
	if (check_cpu(launch, err) < 0)
		return -1;
	if (!request->persist || request->isolation == ISOLATION_NONE)
		return 0;
	return persist_open(path_absolute(request->persist), &launch->plan.upper, err);
}

int launch_run(struct launch *launch, struct outcome *outcome, struct error *err)
{
	if (sandbox_run(&launch->plan, outcome, err) == 0)
		return 0;
	if (!outcome->needs_view ||
	    view_need(&launch->request->choice, &launch->box, &launch->plan.view, err) < 0)
		return -1;
	launch->plan.root = NULL;
	return sandbox_run(&launch->plan, outcome, err);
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
	const char *here = path_absolute("."), *below = path_below(plan->folder, here);
	bool can_mount = plan->isolation == ISOLATION_NAMESPACE ||
			 (plan->isolation == ISOLATION_AUTO && sandbox_has_namespaces());
	struct list kept = {0};

	LIST_EACH (struct mount, mount, &plan->mounts) {
		if (equal(mount->host, here) && equal(mount->guest, here)) {
			mount->host = copy;
			mount->guest = can_mount ? here : copy;
		}
		/* What was kept read-only in the folder is not in the copy. */
		if (!mount->is_precaution || !path_below(mount->guest, here))
			list_add(&kept, mount);
	}
	plan->mounts = kept;
	if (!can_mount && below)
		plan->folder = path_join(copy, below);
}
