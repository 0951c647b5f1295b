/* Building a Dockerfile. */
#include <sys/resource.h>

#include "box/places.h"
#include "build/internal.h"
#include "environment/environment.h"
#include "run/launch.h"
#include "run/options.h"
#include "run/planning.h"
#include "runtime/orders.h"
#include "view/open.h"

struct work {
	struct request request;
	struct build_request build;
	struct context context;
	struct list outputs, bases, router;
	const char *view; /* the emulator's */
	struct cache cache;
};

static void add_each(struct list *words, const char *option, const struct list *values)
{
	LIST_EACH (const char, value, *values)
		list_add(words, format("%s=%s", option, value));
}

/* buildah would ask for more than the caller has. */
static void add_limit(struct list *words, const char *name, __rlimit_resource_t resource)
{
	struct rlimit own;

	if (getrlimit(resource, &own) == 0)
		list_add(words, format("--ulimit=%s=%lld:%lld", name, (long long)own.rlim_max,
				       (long long)own.rlim_max));
}

/* Docker's format, since the other has no SHELL and no HEALTHCHECK. */
static struct list common_words(const struct builder *builder, const struct work *work)
{
	const struct build_request *build = &work->build;
	struct list words = LIST_OF(
		"--format=docker", "--layers", "--force-rm", "--identity-label=false",
		"--http-proxy=false",
		format("--runtime=%s", path_join(path_folder(installed_runner()), RUNTIME_PROGRAM)),
		format("--runtime-flag=" BUILD_OPTION "=%s", builder->temporary),
		format("--runtime-flag=root=%s/containers", builder->temporary));

	list_add(&words, work->request.choice.offline ? "--pull=never"
			 : build->pull		      ? "--pull=always"
						      : "--pull=missing");
	add_limit(&words, "nofile", RLIMIT_NOFILE);
	add_limit(&words, "nproc", RLIMIT_NPROC);
	add_each(&words, "--build-arg", &build->arguments);
	add_each(&words, "--build-context", &build->contexts);
	add_each(&words, "--secret", &build->secrets);
	add_each(&words, "--ssh", &build->agents);
	add_each(&words, "--label", &build->labels);
	add_each(&words, "--add-host", &build->hosts);
	if (build->target)
		LIST_ADD(&words, "--target", build->target);
	if (build->no_cache)
		list_add(&words, "--no-cache");
	if (work->request.opens_shell)
		list_add(&words, "--stdin");
	return words;
}

static int prepare_steps(const struct builder *builder, const struct work *work, struct list *words,
			 struct error *err)
{
	const struct request *request = &work->request;
	const char *network = work->build.network;
	const struct orders orders = {builder->temporary,
				      request->cpu,
				      request->emulate,
				      request->stats,
				      request->choice.offline,
				      request->has_gpu,
				      .has_binfmt = request->exec_mode != EXEC_TRACE &&
						    steps_register(builder, work->view),
				      .shares_network = equal(network, "host"),
				      .opens_shell = request->opens_shell,
				      .cache = work->cache};

	if (orders_write(&orders) < 0)
		return fail_errno(err, "cannot write in %s", builder->temporary);
	if (work->router.count && steps_open_network(builder, &work->router, &network, err) < 0)
		return -1;
	if (work->router.count)
		list_add(words, "--dns=" ROUTER_RESOLVER);
	LIST_ADD(words, "--network", network);
	return bases_import(builder, &work->bases, err) < 0
		       ? -1
		       : context_words(builder, &work->context, words, err);
}

static int report_failure(const struct builder *builder, const struct work *work, int status,
			  struct error *err)
{
	*err = (struct error){0}; /* buildah has said why */
	if (builder_is_interrupted() ||
	    (status == STATUS_FAILED && !path_exists(path_join(builder->temporary, BUILD_FAILED))))
		return -1;
	if (!work->request.opens_shell)
		notice("a step failed with status %d\nfor a shell in it: %s", status,
		       work->build.again);
	return STATUS_CHECK_FAILED;
}

/* Returns the exit status, or -1. */
static int build_platform(const struct builder *builder, const struct work *work,
			  const struct list *common, const char *platform, const char **id,
			  struct error *err)
{
	const char *id_file = path_join(builder->temporary, "id");
	const char *folder =
		work->build.platforms.count > 1 ? text_replace(platform, "/", "_") : ".";
	struct process process = buildah_process(builder, LIST_OF("build"));
	char *said = NULL;

	LIST_ADD(&process.argv, "--platform", platform, "--iidfile", id_file);
	list_append(&process.argv, *common);
	process.reads_input = work->request.opens_shell || equal(work->context.place, "-");
	process.reports_progress = !work->build.quiet;
	if (work->build.quiet)
		process.output = process.errors = &said;

	int status = process_run(&process, err);

	if (status < 0)
		return -1;
	if (status && said)
		fputs(said, stderr);
	*id = file_read_text(id_file, 256);
	if (status || !*id)
		return report_failure(builder, work, status ? status : STATUS_FAILED, err);
	*id = text_before(strchr(*id, ':') ? strchr(*id, ':') + 1 : *id, "\n");
	return outputs_write_folder(builder, &work->outputs, *id, platform, folder, err);
}

/* Gives the image its names, and sets *image to one that finds it. Several platforms make a list.
 */
static int name_image(const struct builder *builder, const struct work *work,
		      const struct list *ids, const char **image, struct error *err)
{
	struct list words = LIST_OF("tag", *image = list_argv(ids)[0]);

	if (ids->count > 1) {
		words.items[1] = (void *)(*image = images_draft_name(builder));
		if (buildah_run(builder, LIST_OF("manifest", "create", *image), NULL, err) < 0)
			return -1;
	}
	LIST_EACH (const char, id, *ids)
		if (ids->count > 1 && buildah_run(builder,
						  LIST_OF("manifest", "add", *image,
							  format("containers-storage:%s", id)),
						  NULL, err) < 0)
			return -1;
	LIST_EACH (const char, tag, work->build.tags)
		list_add(&words, image_full_name(tag));
	return work->build.tags.count ? buildah_run(builder, words, NULL, err) : 0;
}

static int finish(const struct builder *builder, const struct work *work, const struct list *ids,
		  struct error *err)
{
	const struct build_request *build = &work->build;
	const char *image, *id = format("sha256:%s", list_argv(ids)[0]);
	int result = name_image(builder, work, ids, &image, err) < 0
			     ? -1
			     : outputs_write(builder, build, &work->outputs, image, err);

	if (ids->count > 1)
		buildah_run(builder, LIST_OF("manifest", "rm", image), NULL, IGNORED);
	if (result == 0 && build->id_file && file_replace(build->id_file, id, strlen(id), 0644) < 0)
		return fail_errno(err, "cannot write %s", build->id_file);
	if (result == 0 && build->quiet && !work->outputs.count)
		puts(id);
	return result;
}

static int build_inside(struct builder *builder, const void *context, struct error *err)
{
	const struct work *work = context;
	struct list words = common_words(builder, work), ids = {0};
	int status = prepare_steps(builder, work, &words, err);
	const char *id;

	LIST_EACH (const char, platform, work->build.platforms)
		if (status == 0 &&
		    (status = build_platform(builder, work, &words, platform, &id, err)) == 0)
			list_add(&ids, id);
	if (work->request.stats && status >= 0)
		stats_print(open(path_join(builder->temporary, BUILD_STATS), O_RDONLY | O_CLOEXEC));
	return status ? status : finish(builder, work, &ids, err);
}

static int choose_platforms(struct build_request *build, struct error *err)
{
	const char *named = text_join(&build->platforms, ",");

	build->platforms = (struct list){0};
	LIST_EACH (const char, platform, text_split(*named ? named : usual_platform(), ", ")) {
		const struct arch *arch;

		if (platform_arch(platform, &arch, err) < 0)
			return -1;
		text_add_once(&build->platforms, format("linux/%s%s", arch->oci,
							equal(arch->oci, "arm") ? "/v7" : ""));
	}
	return 0;
}

static int check(const struct work *work, struct error *err)
{
	if (work->request.has_gpu && gpu_find_driver(&(struct gpu_driver){0}, err) < 0)
		return -1;
	if (!text_matches(work->build.network, "default|host|none"))
		return fail(err, "--network %s is unknown\nwrite default, host or none",
			    work->build.network);
	LIST_EACH (const char, tag, work->build.tags)
		if (image_check_name(tag, err) < 0)
			return -1;
	return 0;
}

int build_run(const struct request *request, const struct build_request *build, const char *context,
	      struct error *err)
{
	struct work work = {*request, .build = *build};
	bool offline = request->choice.offline;
	struct plan plan = {0};

	if (!build->network)
		work.build.network = "default";
	if (request_add_variables(&work.request, err) < 0 ||
	    choose_platforms(&work.build, err) < 0 ||
	    outputs_read(&work.build, &work.outputs, err) < 0 || check(&work, err) < 0 ||
	    context_find(context, build->file, &work.context, err) < 0 ||
	    bases_find(work.context.text, &work.build, &work.bases, err) < 0)
		return -1;
	if (build->pull) {
		work.build.contexts = (struct list){0};
		bases_keep_local(&work.bases, &work.build.contexts);
		list_append(&work.build.contexts, build->contexts);
	}
	if (bases_spell_out(&work.context.text, &work.build, err) < 0 || ids_check(err) < 0 ||
	    cache_plan(request, &work.cache, &plan, err) < 0 ||
	    view_of_emulator(request->has_gpu, offline, &work.view, err) < 0 ||
	    (equal(work.build.network, "default") && router_find(offline, &work.router, err) < 0))
		return -1;
	return builder_enter(offline, build_inside, &work, err);
}
