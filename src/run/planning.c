#include "run/planning.h"

#include "environment/environment.h"
#include "store/store.h"

static int plan_binds(const struct list *pairs, enum mount_kind kind, struct plan *plan,
		      struct error *err)
{
	const char *option = kind == MOUNT_WRITABLE ? "--bind" : "--ro-bind";

	for (size_t i = 0; i + 1 < pairs->count; i += 2) {
		const char *host = pairs->items[i], *guest = pairs->items[i + 1];

		if (!path_exists(host))
			return fail_errno(err,
					  "%s: cannot reach %s\n"
					  "the first path is the host's, and has to exist",
					  option, host);
		if (*guest != '/' || equal(path_clean(guest), "/") ||
		    path_below(path_clean(guest), TOOLS_FOLDER))
			return fail(
				err,
				"%s: '%s' is not a place in the box\n"
				"the second path is absolute, and below /; --root replaces the root",
				option, guest);
		plan_mount(plan, kind, path_absolute(host), path_clean(guest));
	}
	return 0;
}

static int by_depth(const void *a, const void *b)
{
	const struct mount *one = *(struct mount *const *)a, *other = *(struct mount *const *)b;
	int order = strcmp(one->guest, other->guest);

	return order ? order : (int)one->kind - (int)other->kind;
}

void mounts_sort(struct plan *plan)
{
	list_sort(&plan->mounts, by_depth);
}

const char *request_workspace(const struct request *request)
{
	return request->binds_project ? request->project.top : path_absolute(".");
}

/* From version 4.4 make's jobserver is a FIFO, and no longer two descriptors. */
static void plan_jobserver(struct plan *plan)
{
	const char *flags = env_get(&plan->env, "MAKEFLAGS");
	char *fifo;

	if (flags && jobserver_fifo(flags, &fifo) && *fifo == '/' && S_ISFIFO(path_mode(fifo)))
		plan_mount(plan, MOUNT_WRITABLE, fifo, fifo);
}

static int plan_workspace(const struct request *request, struct plan *plan, struct error *err)
{
	char here[PATH_MAX];

	if (!getcwd(here, sizeof(here)))
		return fail_errno(err,
				  "cannot find the working folder\nchange to a folder that exists");
	plan->folder = format("%s", here);

	const char *workspace = request_workspace(request), *git = request->project.git_folder;
	const char *top = request->project.top ? request->project.top : workspace;

	if (!plan_mount_at(plan, workspace) ||
	    !equal(plan_mount_at(plan, workspace)->guest, workspace))
		plan_mount(plan, MOUNT_WRITABLE, workspace, workspace);
	if (!plan_mount_at(plan, top))
		plan_mount(plan, MOUNT_READ_ONLY, top, top);
	if (git && !plan_mount_at(plan, git))
		plan_mount(plan, request->binds_project ? MOUNT_WRITABLE : MOUNT_READ_ONLY, git,
			   git);
	if (!plan->is_unconfined && !is_building_layer())
		plan->project = top;
	LIST_EACH (const char, path, request->scratch)
		list_add(&plan->scratch_paths,
			 path_clean(path_join(*path == '/' ? "/" : here, path)));
	if (request->folder)
		plan->folder = path_clean(
			path_join(*request->folder == '/' ? "/" : here, request->folder));
	plan_jobserver(plan);
	return 0;
}

static int plan_mounts(const struct request *request, struct plan *plan, struct error *err)
{
	plan->folder = "/";
	plan->project = request->host_volume;
	if (plan_binds(&request->binds, MOUNT_WRITABLE, plan, err) < 0 ||
	    plan_binds(&request->read_only_binds, MOUNT_READ_ONLY, plan, err) < 0 ||
	    (!request->is_container && plan_workspace(request, plan, err) < 0))
		return -1;
	mounts_sort(plan);
	return 0;
}

static int set_text(char *field, size_t size, const char *value, const char *option,
		    struct error *err)
{
	if (value && (size_t)snprintf(field, size, "%s", value) >= size)
		return fail(err, "the value of %s is too long\nkeep it under %zu bytes", option,
			    size);
	return 0;
}

/* A virtual machine may hand each large free block back to its host. A huge page then has to be
 * fetched anew, which takes far longer than to fault in the small pages that were kept. */
static bool returns_free_memory(void)
{
	enum { LARGEST_ORDER = 10 };
	const char *order = file_read_text(
		"/sys/module/page_reporting/parameters/page_reporting_order", 1 << 16);

	return order && strtoul(order, NULL, 10) <= LARGEST_ORDER;
}

#define SET_TEXT(field, value, option) set_text(field, sizeof(field), value, option, err)

static int plan_settings(const struct request *request, const struct box *box, struct plan *plan,
			 struct error *err)
{
	struct run_settings *settings = &plan->settings;
	char hostname[HOST_NAME_MAX + 1];

	settings->emulate = request->emulate;
	settings->stats = request->stats;
	settings->has_slow_huge_pages = returns_free_memory();
	if (SET_TEXT(hostname, request->hostname, "--hostname") < 0 ||
	    SET_TEXT(settings->cpu, request->cpu, "--cpu") < 0 ||
	    SET_TEXT(settings->cpu_arch, box ? box->arch->name : "aarch64", "--cpu") < 0 ||
	    SET_TEXT(settings->debug, request->debug ? path_base(request->debug) : NULL,
		     "--debug") < 0 ||
	    SET_TEXT(settings->strace, request->strace ? path_base(request->strace) : NULL,
		     "--strace") < 0)
		return -1;
	return SET_TEXT(settings->strace_folder, request->strace ? path_absolute(".") : NULL,
			"--strace");
}

static const char *needs_namespaces(const struct request *request, const struct plan *plan)
{
	if (request->persist)
		return "--persist";
	if (request->needs_writable_root)
		return "--writable";
	if (request->hostname && plan->is_unconfined)
		return "--hostname";
	if (plan->uid != geteuid())
		return "--uid";
	if (plan->gid != getegid())
		return "--gid";
	return request->limits.tmpfs ? "--tmpfs-size" : NULL;
}

int request_plan(const struct request *request, const struct box *box, struct plan *plan,
		 struct error *err)
{
	plan_init(plan);
	if (request->uid >= 0)
		plan->uid = (uid_t)request->uid;
	plan->acts_as_root = request->uid == 0;
	if (request->gid >= 0)
		plan->gid = (gid_t)request->gid;
	else if (plan->acts_as_root)
		plan->gid = 0;
	plan->hostname = request->hostname ? request->hostname : "crossbox";
	plan->shares_network = request->shares_network;
	plan->shares_ipc = request->shares_ipc;
	plan->maps_ids_again = request->is_container;
	plan->router = request->router;
	plan->needs_writable_root = request->needs_writable_root;
	plan->changes_much = plan->outlives_caller = request->is_container;
	/* Only user 0 can write in the box's own /tmp. */
	plan->keeps_tmp = request->is_container && plan->acts_as_root;
	plan->in_image = !box;
	plan->is_unconfined = request->outside || plan->in_image;
	plan->needs_namespaces = needs_namespaces(request, plan);
	plan->exec_mode = request->exec_mode;
	plan->isolation = plan->is_unconfined ? ISOLATION_NONE : request->isolation;
	plan->limits = request->limits;
	plan->status_fd = (int)request->status_fd;
	if (plan->is_unconfined && request->isolation == ISOLATION_NAMESPACE)
		return fail(err, "--isolation=namespace does not apply %s\nleave the option out",
			    box ? "to wrapped tools" : "inside an exported image");
	if (request->status_fd >= 0 &&
	    (request->status_fd > INT_MAX || fcntl(plan->status_fd, F_GETFD) < 0))
		return fail(
			err,
			"--json-status-fd: descriptor %lld is not open\n"
			"open it for crossbox, as in: crossbox run --json-status-fd 3 -- make 3>status",
			(long long)request->status_fd);
	variables_plan(request, box, plan);
	return plan_mounts(request, plan, err) < 0 ? -1 : plan_settings(request, box, plan, err);
}

bool path_is_staged(const char *path)
{
	const char *below = path_below(path, path_absolute(store_path(STORE_STAGING)));

	return below && strchr(below, '/');
}

bool is_building_layer(void)
{
	return path_is_staged(path_absolute("."));
}
