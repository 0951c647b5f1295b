/* From the flags of `docker create` and an image's settings to the request for a run. */
#include "box/places.h"
#include "engine/internal.h"

#define ROUTER_BOX "network-host"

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

static void add_pair(struct request *request, const char *host, const char *guest,
		     bool is_read_only)
{
	LIST_ADD(is_read_only ? &request->read_only_binds : &request->binds, host, guest);
}

static void add_engine_binds(const struct engine *engine, const struct list *binds,
			     const char *place, bool is_read_only, struct request *request)
{
	for (char **pair = list_argv(binds); *pair; pair += 2) {
		const char *host =
			path_absolute(path_join(**pair == '/' ? "/" : engine->start_folder, *pair));

		add_pair(request, host, path_join(place, host), is_read_only);
	}
}

/* cibuildwheel asks for all of the host. It gets what a run would, and its own output. */
static void add_host(const struct engine *engine, const char *place, bool is_read_only,
		     struct request *request)
{
	const char *top = engine->project.top ? engine->project.top : engine->start_folder;
	const char *git = engine->project.git_folder, *output = engine->output_folder;

	request->host_volume = path_clean(path_join(place, top));
	add_pair(request, engine->start_folder, path_join(place, engine->start_folder),
		 is_read_only);
	if (!equal(top, engine->start_folder))
		add_pair(request, top, request->host_volume, true);
	if (git)
		add_pair(request, git, path_join(place, git), true);
	if (output && !path_below(output, engine->start_folder) && folder_make(output) == 0)
		add_pair(request, output, path_join(place, output), is_read_only);
	add_engine_binds(engine, &engine->request.binds, place, is_read_only, request);
	add_engine_binds(engine, &engine->request.read_only_binds, place, true, request);
}

static void add_bind(const struct call *call, struct request *request, const char *host,
		     const char *guest, bool is_read_only)
{
	if (equal(path_absolute(host), "/"))
		add_host(&call->engine, guest, is_read_only, request);
	else
		add_pair(request, path_absolute(host), guest, is_read_only);
}

/* As Docker does, it makes a folder that is missing. */
static int add_volume(const struct call *call, const char *volume, struct request *request,
		      struct error *err)
{
	struct list parts = text_split(volume, ":");
	struct list modes = text_split(parts.count == 3 ? parts.items[2] : "", ",");

	if (parts.count < 2 || parts.count > 3 || !text_matches(parts.items[0], "/*|.*") ||
	    *(char *)parts.items[1] != '/')
		return fail(err,
			    "%s: crossbox has no named volumes, and cannot mount '%s'\n"
			    "write --volume /HOST/PATH:/PATH, with :ro for a read-only one",
			    call->command, volume);
	LIST_EACH (const char, mode, modes)
		if (!text_matches(mode, "ro|rw|z|Z|cached|delegated|consistent"))
			return fail(
				err,
				"%s: crossbox does not have the option '%s' of --volume\nleave it out",
				call->command, mode);
	if (!path_exists(parts.items[0]))
		folder_make(parts.items[0]);
	add_bind(call, request, parts.items[0], parts.items[1], text_in(&modes, "ro"));
	return 0;
}

static int add_mount(const struct call *call, const char *mount, struct request *request,
		     struct error *err)
{
	struct list fields = text_split(mount, ",");
	const char *host = NULL, *guest = NULL;
	bool is_read_only = false, is_known = text_in(&fields, "type=bind");

	LIST_EACH (const char, field, fields) {
		if (text_matches(field, "source=*|src=*"))
			host = strchr(field, '=') + 1;
		else if (text_matches(field, "target=*|dst=*|destination=*"))
			guest = strchr(field, '=') + 1;
		else if (text_matches(field, "ro|readonly|ro=true|readonly=true|ro=1|readonly=1"))
			is_read_only = true;
		else if (!equal(field, "type=bind"))
			is_known = false;
	}
	if (!is_known || !host || !guest)
		return fail(
			err,
			"%s: crossbox cannot mount '%s'\n"
			"write --mount type=bind,source=HOST,target=PATH, and readonly if you want that",
			call->command, mount);
	add_bind(call, request, host, guest, is_read_only);
	return 0;
}

/* The fields of the line in the image's passwd or group with that name or number; or none. */
static struct list account(const struct image *image, const char *file, const char *wanted)
{
	AUTO_CLOSE int root = open(image->root, O_PATH | O_CLOEXEC);
	const char *text = inroot_read(root, file);

	LIST_EACH (const char, line,
		   text_split(text_replace(text ? text : "", "::", ":x:"), "\n")) {
		struct list fields = text_split(line, ":");

		if (fields.count > 2 &&
		    (equal(fields.items[0], wanted) || equal(fields.items[2], wanted)))
			return fields;
	}
	return (struct list){0};
}

static int choose_user(const struct call *call, const struct image *image, const char *user,
		       struct request *request, struct error *err)
{
	struct list names = text_split(user, ":");
	const char *uid = names.count && !equal(names.items[0], "root") ? names.items[0] : "0";
	const char *gid = names.count > 1 && !equal(names.items[1], "root") ? names.items[1] : "0";
	struct list person = account(image, "etc/passwd", uid),
		    group = account(image, "etc/group", gid);
	uint64_t numbers[2];

	if (group.count)
		gid = group.items[2];
	if (person.count > 3 && names.count < 2)
		gid = person.items[3];
	if (!parse_number(person.count ? person.items[2] : uid, UINT32_MAX - 1, &numbers[0]) ||
	    !parse_number(gid, UINT32_MAX - 1, &numbers[1]))
		return fail(err,
			    "%s: %s has no user or group '%s'\nwrite --user UID:GID, in numbers",
			    call->command, image->name, user);
	request->uid = (int64_t)numbers[0];
	request->gid = (int64_t)numbers[1];
	return 0;
}

static int find_router(const struct engine *engine, struct request *request, struct error *err)
{
	const char *root;
	struct box box;

	if (engine_open_box(engine, ROUTER_BOX, &box, &root, err) < 0)
		return advise(err, "a container's network needs the box " ROUTER_BOX
				   "; --network host and none do without");
	request->router = host_box_command(root, "slirp4netns");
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
	    find_router(&call->engine, request, err) < 0)
		return -1;
	request->hostname = flags->hostname ? flags->hostname : text_copy(id, SHORT_ID);
	if (flags->gpus && !equal(flags->gpus, "all"))
		return fail(
			err,
			"--gpus takes only 'all', not '%s'\nchoose among them with --env CUDA_VISIBLE_DEVICES=0",
			flags->gpus);
	request->has_gpu |= flags->gpus != NULL;
	request->limits.memory = flags->memory;
	request->limits.pids = flags->pids;
	LIST_EACH (const char, volume, flags->volumes)
		if (add_volume(call, volume, request, err) < 0)
			return -1;
	LIST_EACH (const char, mount, flags->mounts)
		if (add_mount(call, mount, request, err) < 0)
			return -1;
	return 0;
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

int container_describe(const struct call *call, const struct image *image, const char *id,
		       struct request *request, json_t **record, struct error *err)
{
	const struct flags *flags = &call->flags;
	const char *user = flag_or_setting(flags->user, image, "User");
	const char *folder = flag_or_setting(flags->folder, image, "WorkingDir");
	struct list env = json_texts(json_object_get(image->config, "Env")), own = {0};
	struct list argv = call_command(call, image);

	if (!argv.count)
		return fail(err, "%s: %s names no command\nwrite one after the image",
			    call->command, image->name);
	*request = call->engine.request;
	request->binds = request->read_only_binds = (struct list){0};
	list_append(&request->binds, call->engine.request.binds);
	list_append(&request->read_only_binds, call->engine.request.read_only_binds);
	request->choice.name = image->box;
	if (container_variables(call, &own, err) < 0 ||
	    choose_user(call, image, user, request, err) < 0 ||
	    choose_surroundings(call, id, request, err) < 0)
		return -1;
	request->env = (struct list){0};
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
			  "User", json_any_text(user), "Labels", json_any_texts(&flags->labels),
			  "Tty", flags->tty, "OpenStdin", flags->interactive, "HostConfig",
			  "AutoRemove", flags->removes, "Mounts");
	describe_binds(&call->engine, &request->binds, true, json_object_get(*record, "Mounts"));
	describe_binds(&call->engine, &request->read_only_binds, false,
		       json_object_get(*record, "Mounts"));
	return 0;
}
