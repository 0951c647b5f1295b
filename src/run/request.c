#include "run/request.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static const char *const passed_variables[] = {
	"TERM",	     "COLORTERM", "NO_COLOR",	       "MAKEFLAGS",
	"MAKELEVEL", "MFLAGS",	  "SOURCE_DATE_EPOCH", "CMAKE_BUILD_PARALLEL_LEVEL",
};
static const char *const network_variables[] = {
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
};
/* An outside build's values of these are about the host's compilers and libraries. */
#define HOST_VARIABLES                                                                             \
	"PATH=*|LD_LIBRARY_PATH=*|LIBRARY_PATH=*|CPATH=*|C_INCLUDE_PATH=*|CPLUS_INCLUDE_PATH=*|"   \
	"CUDA_HOME=*|CUDA_PATH=*|GCC_EXEC_PREFIX=*|COMPILER_PATH=*|PYTHONHOME=*"

static void pass_variable(struct list *env, const char *name)
{
	if (getenv(name))
		env_set(env, format("%s=%s", name, getenv(name)));
}

static void plan_variables(const struct request *request, const struct box *box, struct plan *plan)
{
	LIST_ADD(&plan->box_env, "PATH=" USUAL_PATH, "LANG=C.UTF-8");
	if (box)
		LIST_EACH (const struct setting, setting, &box->env)
			env_set(&plan->box_env, format("%s=%s", setting->key, setting->value));
	TABLE_EACH (name, passed_variables)
		pass_variable(&plan->env, *name);
	if (request->shares_network)
		TABLE_EACH (name, network_variables)
			pass_variable(&plan->env, *name);
	for (char **setting = environ; plan->is_unconfined && *setting; setting++)
		if (strchr(*setting, '=') && (!box || !text_matches(*setting, HOST_VARIABLES)))
			env_set(&plan->env, *setting);
	LIST_EACH (const char, setting, &request->env) {
		if (strchr(setting, '='))
			env_set(&plan->env, setting);
		else
			pass_variable(&plan->env, setting);
	}
}

static int plan_binds(const struct list *pairs, enum mount_kind kind, struct plan *plan,
		      struct error *err)
{
	const char *option = kind == MOUNT_WRITABLE ? "--bind" : "--ro-bind";

	for (size_t i = 0; i + 1 < pairs->count; i += 2) {
		const char *host = pairs->items[i], *guest = pairs->items[i + 1];

		if (!path_exists(host)) {
			error_set(err, errno, "%s: cannot reach %s", option, host);
			return advise(err, "the first path is the host's, and has to exist");
		}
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

/* From version 4.4 make's jobserver is a FIFO, and no longer two descriptors. */
static void plan_jobserver(struct plan *plan)
{
	static const char key[] = "--jobserver-auth=fifo:";
	const char *flags = env_get(&plan->env, "MAKEFLAGS");
	const char *found = flags ? strstr(flags, key) : NULL;
	struct stat status;

	if (!found)
		return;
	found += strlen(key);

	const char *fifo = text_copy(found, strcspn(found, " "));

	if (*fifo == '/' && stat(fifo, &status) == 0 && S_ISFIFO(status.st_mode))
		plan_mount(plan, MOUNT_WRITABLE, fifo, fifo);
}

static int plan_mounts(const struct request *request, struct plan *plan, struct error *err)
{
	char here[PATH_MAX];

	if (!getcwd(here, sizeof(here))) {
		error_set(err, errno, "cannot find the working folder");
		return advise(err, "change to a folder that exists");
	}
	plan->folder = format("%s", here);
	plan_mount(plan, MOUNT_WRITABLE, plan->folder, plan->folder);
	if (request->folder)
		plan->folder = path_clean(
			path_join(*request->folder == '/' ? "/" : here, request->folder));
	if (plan_binds(&request->binds, MOUNT_WRITABLE, plan, err) < 0 ||
	    plan_binds(&request->read_only_binds, MOUNT_READ_ONLY, plan, err) < 0)
		return -1;
	plan_jobserver(plan);
	/* A folder comes before what is mounted inside it. */
	qsort(plan->mounts.items, plan->mounts.count, sizeof(void *), by_depth);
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

#define SET_TEXT(field, value, option) set_text(field, sizeof(field), value, option, err)

static int plan_settings(const struct request *request, const struct box *box, struct plan *plan,
			 struct error *err)
{
	struct run_settings *settings = &plan->settings;
	char hostname[HOST_NAME_MAX + 1];

	settings->emulate = request->emulate;
	settings->stats = request->stats;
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
	if (request->hostname)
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
	plan_variables(request, box, plan);
	return plan_mounts(request, plan, err) < 0 ? -1 : plan_settings(request, box, plan, err);
}
