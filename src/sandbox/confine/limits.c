/* --memory and --pids: a cgroup of the run's own where we may make one, else resource limits. */
#include <mntent.h>
#include <sys/resource.h>

#include "sandbox/confine/confine.h"

static const struct controller {
	const char *name, *limit_v1, *limit_v2;
	__rlimit_resource_t resource;
	const char *without_cgroup;
} controllers[LIMIT_COUNT] = {
	{"memory", "memory.limit_in_bytes", "memory.max", RLIMIT_DATA,
	 "it binds each process on its own"},
	{"pids", "pids.max", "pids.max", RLIMIT_NPROC,
	 "it may count the user's other processes, and does not bind root"},
};

static int write_control(const char *cgroup, const char *name, const char *text)
{
	return file_write(AT_FDCWD, path_join(cgroup, name), text, 0);
}

static const char *hierarchy_of(const char *controller)
{
	LIST_EACH (const struct mntent, mount, mounts_read(MOUNT_TABLE))
		if (controller ? equal(mount->mnt_type, "cgroup") && hasmntopt(mount, controller)
			       : equal(mount->mnt_type, "cgroup2"))
			return mount->mnt_dir;
	return NULL;
}

/* The lines read "ID:CONTROLLERS:PATH". `controller` is NULL for version 2, which names none. */
static const char *own_cgroup(const char *controller)
{
	const char *text = file_read_text("/proc/self/cgroup", 1 << 16);
	const char *top = hierarchy_of(controller);

	LIST_EACH (const char, line, text_split(text && top ? text : "", "\n")) {
		const char *names = strchr(line, ':');
		const char *path = names ? strchr(names + 1, ':') : NULL;

		if (!path)
			continue;

		struct list listed = text_split(text_copy(names, (size_t)(path - names)), ":,");

		if (controller ? text_in(&listed, controller) : !listed.count)
			return path_join(top, path + 1);
	}
	return NULL;
}

/* Where the runner waits, while the cgroup above hands out controllers. */
static const char *runner_cgroup_name(void)
{
	return format("crossbox-%d-runner", getpid());
}

/* Version 2 gives controllers only to the children of a cgroup without processes, or of the very
 * top, which alone has no type. Ours has none once we have stepped aside into a child, if it was
 * delegated to us alone. The kernel's refusal is no guide: it takes "+pids" from a cgroup that has
 * processes, turns that into a root of threads, and then lets no process enter a child. */
static const char *cgroup_without_processes(void)
{
	const char *own = own_cgroup(NULL);

	if (!own || !path_exists(path_join(own, "cgroup.type")))
		return own;
	if (equal(path_base(own), runner_cgroup_name()))
		return path_folder(own);

	const char *aside = path_join(own, runner_cgroup_name());
	const char *members = file_read_text(path_join(own, "cgroup.procs"), 64);

	if (!equal(members, format("%d\n", getpid())) || mkdir(aside, 0755) < 0)
		return NULL;
	if (write_control(aside, "cgroup.procs", "0") == 0)
		return own;
	rmdir(aside);
	return NULL;
}

/* Leaves the cgroup as we found it: while it hands out controllers, no process can enter it. */
static void leave_runner_cgroup(void)
{
	const char *aside = own_cgroup(NULL);

	if (!aside || !equal(path_base(aside), runner_cgroup_name()))
		return;

	const char *own = path_folder(aside);

	TABLE_EACH (controller, controllers)
		write_control(own, "cgroup.subtree_control", format("-%s", controller->name));
	if (write_control(own, "cgroup.procs", "0") == 0)
		rmdir(aside);
}

static const char *delegated_cgroup(const char *controller)
{
	const char *parent = cgroup_without_processes();

	if (!parent ||
	    write_control(parent, "cgroup.subtree_control", format("+%s", controller)) < 0)
		return NULL;
	return parent;
}

static const char *make_cgroup(const struct controller *controller, uint64_t limit)
{
	const char *old_style = own_cgroup(controller->name);
	const char *parent = old_style ? old_style : delegated_cgroup(controller->name);
	const char *cgroup = parent ? format("%s/crossbox-%d", parent, getpid()) : NULL;

	if (!cgroup)
		return NULL;

	/* In version 2 both limits share one. */
	bool is_new = mkdir(cgroup, 0755) == 0;

	if (!is_new && errno != EEXIST)
		return NULL;
	if (write_control(cgroup, old_style ? controller->limit_v1 : controller->limit_v2,
			  format("%llu", (unsigned long long)limit)) == 0)
		return cgroup;
	if (is_new)
		rmdir(cgroup);
	return NULL;
}

int limits_begin(const struct plan *plan, struct limit *limits, struct error *err)
{
	limits[LIMIT_MEMORY] = (struct limit){.value = plan->limits.memory};
	limits[LIMIT_PIDS] = (struct limit){.value = (uint64_t)plan->limits.pids};
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		struct limit *limit = &limits[i];

		if (!limit->value)
			continue;
		limit->cgroup = make_cgroup(&controllers[i], limit->value);
		if (limit->cgroup)
			limit->members = open(path_join(limit->cgroup, "cgroup.procs"),
					      O_WRONLY | O_CLOEXEC);
		if (limit->members < 0)
			return fail_errno(err, "cannot open the cgroup %s", limit->cgroup);
		if (limit->cgroup && !plan->is_quiet)
			notice("--%s is held by a cgroup", controllers[i].name);
		else if (!plan->is_quiet)
			notice("--%s is held by a resource limit, for want of a delegated cgroup: %s",
			       controllers[i].name, controllers[i].without_cgroup);
	}
	return 0;
}

int limits_apply(const struct limit *limits, struct error *err)
{
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		struct rlimit both = {limits[i].value, limits[i].value};
		int result = 0;

		if (limits[i].cgroup)
			result = fd_write(limits[i].members, "0", 1);
		else if (limits[i].value)
			result = setrlimit(controllers[i].resource, &both);
		if (result < 0)
			return fail_errno(err, "cannot apply --%s", controllers[i].name);
	}
	return 0;
}

void limits_end(const struct limit *limits)
{
	for (size_t i = 0; i < LIMIT_COUNT; i++) {
		if (limits[i].cgroup) {
			close(limits[i].members);
			rmdir(limits[i].cgroup);
		}
	}
	if (limits[LIMIT_MEMORY].value || limits[LIMIT_PIDS].value)
		leave_runner_cgroup();
}
