/* crossbox-runtime: see internal.h. */
#include "box/places.h"
#include "run/launch.h"
#include "run/options.h"
#include "run/planning.h"
#include "runtime/internal.h"
#include "view/open.h"

/* A root with no program of its own gets one by a mount, and is left alone. */
static const struct arch *foreign_arch(const char *root)
{
	const struct arch *arch = NULL;

	return root_arch(root, &arch, IGNORED) == 0 && arch != arch_host() ? arch : NULL;
}

static int open_bundle(const char *folder, struct bundle *bundle, struct error *err)
{
	*bundle = (struct bundle){path_absolute(folder),
				  .config = config_read(path_join(folder, "config.json"), err)};

	const char *root = json_text(json_object_get(bundle->config, "root"), "path");

	if (root)
		bundle->root = path_absolute(*root == '/' ? root : path_join(folder, root));
	return bundle->config ? 0 : -1;
}

static int make_plan(const struct orders *orders, const struct arch *arch, struct plan *plan,
		     struct error *err)
{
	struct request request = REQUEST_DEFAULTS;
	struct launch launch = {.request = &request};

	request.choice.offline = orders->offline;
	request.cpu = orders->cpu;
	request.emulate = orders->emulate;
	request.stats = orders->stats;
	request.has_gpu = orders->has_gpu;
	request.is_container = request.only_asks = true;
	/* A daemon may have no HOME, and its store would then lie at the root. */
	if (geteuid() == 0)
		setenv("HOME", "/root", 0);
	if (request_add_variables(&request, err) < 0 ||
	    request_plan(&request, &(struct box){.arch = arch}, &launch.plan, err) < 0 ||
	    (orders->has_gpu && gpu_find_driver(&launch.plan.gpu, err) < 0) ||
	    view_of_emulator(orders->has_gpu, orders->offline, &launch.plan.view, err) < 0)
		return -1;
	launch.plan.settings.has_gpu = orders->has_gpu;
	launch.plan.settings.has_cache = orders->cache.folder || orders->cache.address;
	survey_plan(&launch);
	*plan = launch.plan;
	return 0;
}

/* buildah leaves a step's own name out of its /etc/hosts, where sudo and MPI look for it. */
static void name_host(const struct bundle *bundle, const char *build)
{
	const json_t *mounts = json_object_get(bundle->config, "mounts");
	const char *name = json_text(bundle->config, "hostname");

	for (size_t i = 0; name && i < json_array_size(mounts); i++) {
		const char *source = json_text(json_array_get(mounts, i), "source");
		bool is_hosts = source && equal(path_folder(source), bundle->folder) &&
				equal(path_base(source), "hosts") && path_below(source, build);
		AUTO_CLOSE int fd =
			is_hosts ? open(source, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;

		if (fd >= 0)
			dprintf(fd, "127.0.0.1\t%s\n", name);
	}
}

static int prepare_container(const struct runc_call *call, struct error *err)
{
	struct orders orders = {.shares_network = true};
	struct bundle bundle;
	struct plan plan;

	if (open_bundle(call->bundle, &bundle, err) < 0 ||
	    (call->build && orders_read(call->build, &orders, err) < 0))
		return -1;
	if (!orders.shares_network && !edit_has_namespace(bundle.config, "network", false))
		return fail(
			err,
			"the Dockerfile asks for this machine's network, with RUN --network=host\n"
			"to allow that, give the build --network host");
	if (call->build)
		name_host(&bundle, call->build);

	const struct arch *arch = bundle.root ? foreign_arch(bundle.root) : NULL;

	if (!arch && !orders.opens_shell)
		return 0;
	if (orders_add_annotations(json_object_get(bundle.config, "annotations"), &orders, err) <
		    0 ||
	    make_plan(&orders, arch ? arch : arch_host(), &plan, err) < 0)
		return -1;
	edit_config(&bundle, &plan, &orders);
	if (config_write(path_join(bundle.folder, "config.json"), bundle.config, err) < 0)
		return -1;
	return outside_start(call, &bundle, &plan, &orders, err);
}

static void insert_init(struct runc_call *call, const char *init)
{
	struct list argv = {0};

	for (size_t i = 0; i < call->argv.count; i++) {
		list_add(&argv, call->argv.items[i]);
		if (i == call->id_at)
			LIST_ADD(&argv, init, JOIN_OPTION, "0");
	}
	call->argv = argv;
}

/* What is wrong with the container is for the real runtime to say. */
static int prepare_exec(struct runc_call *call, struct error *err)
{
	json_auto_t *state = runc_state(call);
	const char *folder = json_text(state, "bundle");
	struct bundle bundle;

	if (!folder || open_bundle(folder, &bundle, IGNORED) < 0)
		return 0;

	const char *init = edit_find_init(json_object_get(bundle.config, "process"));

	if (init && !call->process)
		insert_init(call, init);
	if (!init || !call->process)
		return 0;

	json_auto_t *process = config_read(call->process, err);

	if (!process)
		return -1;
	edit_process(process, init, JOIN_OPTION, true);
	return config_write(call->process, process, err);
}

static int pass_on(struct runc_call *call, struct error *err)
{
	const char *runtime = runtime_behind();

	if (!runtime)
		return fail(err, "there is no runtime to pass the container on to\n"
				 "install runc or crun, or name one in " RUNTIME_VARIABLE);
	call->argv.items[0] = (void *)runtime;
	if (call->id_at && text_matches(call->verb, "create|run") &&
	    prepare_container(call, err) < 0)
		return -1;
	if (call->id_at && equal(call->verb, "exec") && prepare_exec(call, err) < 0)
		return -1;
	execv(runtime, list_argv(&call->argv));
	return fail_errno(err, "cannot run %s", runtime);
}

int main(int argc, char **argv)
{
	struct runc_call call = {0};
	struct error err = {0};
	int status;

	if (argc == 5 && equal(argv[1], HOOK_OPTION))
		return init_hook(argv);
	if (argc > 3 && text_matches(argv[1], INIT_OPTION "|" JOIN_OPTION)) {
		status = init_run(argv, &err);
	} else {
		runc_read(argv, &call);
		status = pass_on(&call, &err);
		runc_log(&call, &err);
	}
	return status < 0 ? error_report(&err) : status;
}
