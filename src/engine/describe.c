/* From the flags of `docker create` and an image's settings to the request for a run. */
#include "engine/internal.h"
#include "run/planning.h"

enum { MOST_ENV_FILE = 1 << 20 };

static void add_variable(struct list *env, const char *setting)
{
	if (strchr(setting, '='))
		env_set(env, setting);
	else if (getenv(setting))
		env_set(env, format("%s=%s", setting, getenv(setting)));
}

int container_variables(const struct call *call, struct list *env, struct error *err)
{
	LIST_EACH (const char, file, call->flags.env_files) {
		size_t size;
		const char *text = file_read(AT_FDCWD, file, MOST_ENV_FILE, &size);

		if (!text)
			return fail_errno(err,
					  "%s: cannot read %s\n"
					  "give --env-file a file of NAME=VALUE lines",
					  call->command, file);
		if (strlen(text) != size)
			return fail(err, "%s: %s is in UTF-16, or is no text\nsave it as UTF-8",
				    call->command, file);
		if (after_prefix(text, "\ufeff"))
			text += strlen("\ufeff");
		LIST_EACH (const char, line, text_split(text, "\r\n"))
			if (line[strspn(line, " \t")] != '#')
				add_variable(env, line + strspn(line, " \t"));
	}
	LIST_EACH (const char, setting, call->flags.env)
		add_variable(env, setting);
	return 0;
}

static int choose_surroundings(const struct call *call, const char *id, struct request *request,
			       struct error *err)
{
	const struct flags *flags = &call->flags;

	if (flags->network && !text_matches(flags->network, "none|host|bridge|default"))
		return fail(err, "%s: crossbox has no network '%s'\nwrite none, host or bridge",
			    call->command, flags->network);
	request->is_container = request->needs_writable_root = true;
	request->isolation = ISOLATION_NAMESPACE;
	request->shares_network = !equal(flags->network, "none");
	if (request->shares_network && !equal(flags->network, "host") &&
	    router_find(call->engine.request.choice.offline, &request->router, err) < 0)
		return -1;
	request->hostname = flags->hostname ? flags->hostname : text_copy(id, SHORT_ID);
	if (flags->gpus && !equal(flags->gpus, "all"))
		return fail(
			err,
			"--gpus takes only 'all', not '%s'\nchoose among them with --env CUDA_VISIBLE_DEVICES=0",
			flags->gpus);
	request->has_gpu |= flags->gpus != NULL;
	return rights_choose(call, request, err);
}

static const char *flag_or_setting(const char *flag, const struct image *image, const char *key)
{
	const char *setting = json_text(image->config, key);

	return flag ? flag : setting ? setting : "";
}

/* A new entry point drops the image's arguments too. */
struct list call_command(const struct call *call, const struct image *image)
{
	const char *entrypoint = call->flags.entrypoint;
	struct list argv =
		json_texts(entrypoint ? NULL : json_object_get(image->config, "Entrypoint"));
	struct list usual = json_texts(entrypoint ? NULL : json_object_get(image->config, "Cmd"));

	if (entrypoint && *entrypoint)
		list_add(&argv, entrypoint);
	if (call->operands.count > 1)
		list_add_all(&argv, (const char *const *)call->operands.items + 1);
	else
		list_append(&argv, usual);
	return argv;
}

static void describe_binds(const struct engine *engine, const struct list *binds, bool is_writable,
			   json_t *mounts)
{
	for (char **pair = list_argv(binds); *pair; pair += 2) {
		const char *host = **pair == '/' ? *pair : path_join(engine->start_folder, *pair);

		json_array_append_new(mounts, json_pack("{ss so so sb}", "Type", "bind", "Source",
							json_any_text(host), "Destination",
							json_any_text(pair[1]), "RW", is_writable));
	}
}

static json_t *labels_of(const struct call *call, const struct image *image)
{
	json_t *labels = json_object();

	json_object_update(labels, json_object_get(image->config, "Labels"));
	LIST_EACH (const char, label, call->flags.labels)
		json_object_set_new(
			labels, text_before(label, "="),
			json_any_text(strchr(label, '=') ? strchr(label, '=') + 1 : ""));
	return labels;
}

int container_describe(const struct call *call, const struct image *image, const char *id,
		       struct request *request, json_t **record, struct error *err)
{
	const struct flags *flags = &call->flags;
	const char *user = flag_or_setting(flags->user, image, "User");
	const char *folder = flag_or_setting(flags->folder, image, "WorkingDir");
	struct list env = json_texts(json_object_get(image->config, "Env")), own = {0};
	struct list argv = call_command(call, image);
	AUTO_CLOSE int root = open(image->root, O_PATH | O_CLOEXEC);
	struct user person;

	if (!argv.count)
		return fail(err, "%s: %s names no command\nwrite one after the image",
			    call->command, image->name);
	*request = call->engine.request;
	request->binds = request->read_only_binds = (struct list){0};
	list_append(&request->binds, call->engine.request.binds);
	list_append(&request->read_only_binds, call->engine.request.read_only_binds);
	request->choice.name = image->box;
	if (container_variables(call, &own, err) < 0 || user_of_namespace(call, &user, err) < 0 ||
	    user_find(call, root, user, &person, err) < 0 ||
	    choose_surroundings(call, id, request, err) < 0 ||
	    volumes_mount(call, image, id, request, err) < 0)
		return -1;
	request->uid = person.uid;
	request->gid = person.gid;
	/* The agent keeps the time of each start, and the engine prints for all. */
	request->limits.seconds = 0;
	request->env = LIST_OF(person.home ? format("HOME=%s", person.home) : NULL);
	LIST_EACH (const char, setting, env)
		if (strchr(setting, '='))
			list_add(&request->env, setting);
	list_append(&request->env, call->engine.request.env);
	list_append(&request->env, own);
	list_append(&env, own);
	*record =
		json_pack("{ss s{so so so so so so sb sb} s{sb} s[]}", "Id", id, "Config", "Image",
			  json_any_text(image->name), "Cmd", json_any_texts(&argv), "Env",
			  json_any_texts(&env), "WorkingDir", json_any_text(path_clean(folder)),
			  "User", json_any_text(user), "Labels", labels_of(call, image), "Tty",
			  flags->tty, "OpenStdin", flags->interactive, "HostConfig", "AutoRemove",
			  flags->removes, "Mounts");
	describe_binds(&call->engine, &request->binds, true, json_object_get(*record, "Mounts"));
	describe_binds(&call->engine, &request->read_only_binds, false,
		       json_object_get(*record, "Mounts"));
	return 0;
}
