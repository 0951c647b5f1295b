#include "check/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "box/places.h"
#include "box/view.h"
#include "sandbox/persist.h"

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
	/* A build that could write to the store would change every later one. */
	plan_protect(&launch->plan, store_folder());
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

	return plan->root ? plan->root : plan->view ? path_join(plan->view, VIEW_ROOT) : "/";
}

struct copying {
	int to;
	const char *left_out[2];
};

static int copy_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct copying *copying = context;

	TABLE_EACH (path, copying->left_out)
		if (equal(*path, entry->path))
			return TREE_SKIP;
	return tree_copy_entry(entry, copying->to, entry->path, err);
}

int launch_copy_folder(const char *copy, const char *scratch, struct error *err)
{
	const char *here = path_absolute(".");
	AUTO_CLOSE int to = folder_make(copy) < 0 ? -1 : open(copy, O_PATH | O_CLOEXEC);
	struct copying copying = {to,
				  {path_below(store_folder(), here), path_below(scratch, here)}};

	if (to < 0)
		return fail_errno(err, "cannot make %s", copy);
	return tree_walk(AT_FDCWD, here, copy_entry, &copying, err);
}

int launch_on_copy(struct launch *launch, const char *copy, struct error *err)
{
	struct plan *plan = &launch->plan;
	const char *here = path_absolute("."), *below = path_below(plan->folder, here);
	bool can_mount =
		plan->isolation == ISOLATION_NAMESPACE ||
		(plan->isolation == ISOLATION_AUTO && sandbox_probe(FEATURE_NAMESPACES, err) == 0);

	LIST_EACH (struct mount, mount, &plan->mounts) {
		if (!equal(mount->host, here) || !equal(mount->guest, here))
			continue;
		mount->host = copy;
		if (!can_mount)
			mount->guest = copy;
	}
	/* What was kept read-only in the folder is not in the copy. */
	struct list kept = {0};

	LIST_EACH (struct mount, mount, &plan->mounts)
		if (!mount->is_precaution || !path_below(mount->guest, here))
			list_add(&kept, mount);
	plan->mounts = kept;
	if (!can_mount && below)
		plan->folder = path_join(copy, below);
	return 0;
}
