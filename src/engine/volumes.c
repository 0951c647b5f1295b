/* What a container mounts: paths of the host, and volumes. A volume is a folder of crossbox's. One
 * with a name is the user's data, and lasts; any other lies in the engine's folder. */
#include "box/places.h"
#include "engine/internal.h"

/* The number is the format's. Each entry is one volume's files, as they are. */
#define VOLUMES "crossbox-volumes/1"

struct volume {
	const char *source; /* a path, a name, or NULL */
	const char *guest;
	bool is_read_only, starts_empty;
};

struct mounting {
	const struct call *call;
	const struct image *image;
	const char *id;
	struct request *request;
};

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

static int find_named(const struct call *call, const char *name, const char **folder,
		      struct error *err)
{
	if (!docker_is_name(name))
		return fail(err,
			    "%s: '%s' is not a volume's name\n"
			    "use letters, digits and _ . -, or a path that begins with / or ./",
			    call->command, name);
	if (!data_path(VOLUMES))
		return fail(err, "%s: volumes have no place\nset HOME or XDG_DATA_HOME",
			    call->command);
	*folder = path_join(data_path(VOLUMES), name);
	return 0;
}

static int make_folder(const char *folder, struct error *err)
{
	const char *parent = path_folder(folder);

	if (folder_make(parent) < 0 || chmod(parent, 0700) < 0 || folder_make(folder) < 0)
		return fail_errno(err, "cannot make the volume %s", folder);
	return 0;
}

static int copy_entry(const struct tree_entry *entry, void *to, struct error *err)
{
	return tree_copy_entry(entry, *(int *)to, entry->path, err);
}

/* As in Docker, an empty volume gets what the image has in its place. */
static int fill(const struct image *image, const char *guest, const char *folder, struct error *err)
{
	AUTO_CLOSE int root = open(image->root, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int from = inroot_open(root, guest, O_PATH | O_DIRECTORY);
	AUTO_CLOSE int to = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	flock(to, LOCK_EX);
	if (from < 0 || equal(path_clean(guest), "/") || tree_names(to, ".").count)
		return 0;
	return tree_walk(from, ".", copy_entry, &to, err);
}

static int add_volume(const struct mounting *work, const struct volume *volume, struct error *err)
{
	const struct call *call = work->call;
	const char *folder =
		format("%s/" ENGINE_VOLUMES "/%s/%zu", call->engine.folder, work->id,
		       work->request->binds.count + work->request->read_only_binds.count);

	if ((volume->source && find_named(call, volume->source, &folder, err) < 0) ||
	    make_folder(folder, err) < 0 ||
	    (!volume->starts_empty && fill(work->image, volume->guest, folder, err) < 0))
		return -1;
	add_pair(work->request, folder, volume->guest, volume->is_read_only);
	return 0;
}

static void add_bind(const struct mounting *work, const struct volume *bind)
{
	if (equal(path_absolute(bind->source), "/"))
		add_host(&work->call->engine, bind->guest, bind->is_read_only, work->request);
	else
		add_pair(work->request, path_absolute(bind->source), bind->guest,
			 bind->is_read_only);
}

static int read_volume_flag(const struct mounting *work, const char *text, struct error *err)
{
	const char *command = work->call->command;
	struct list parts = text_split(text, ":");
	struct list modes = text_split(parts.count == 3 ? parts.items[2] : "", ",");
	const struct volume volume = {parts.count > 1 ? parts.items[0] : NULL,
				      list_argv(&parts)[parts.count > 1], text_in(&modes, "ro"),
				      text_in(&modes, "nocopy")};

	if (!parts.count || parts.count > 3 || *volume.guest != '/' || *text == ':')
		return fail(
			err,
			"%s: cannot mount '%s'\n"
			"write --volume /HOST/PATH:/PATH, NAME:/PATH or /PATH; :ro makes it read-only",
			command, text);
	LIST_EACH (const char, mode, modes)
		if (!text_matches(mode, "ro|rw|z|Z|cached|delegated|consistent|nocopy"))
			return fail(
				err,
				"%s: crossbox does not have the option '%s' of --volume\nleave it out",
				command, mode);
	if (!volume.source || !text_matches(volume.source, "/*|.*"))
		return add_volume(work, &volume, err);
	/* As Docker does. */
	if (!path_exists(volume.source))
		folder_make(volume.source);
	add_bind(work, &volume);
	return 0;
}

static int read_mount_flag(const struct mounting *work, const char *text, struct error *err)
{
	struct volume volume = {0};
	bool is_bind = false, is_known = true;

	LIST_EACH (const char, field, text_split(text, ",")) {
		if (text_matches(field, "source=*|src=*"))
			volume.source = strchr(field, '=') + 1;
		else if (text_matches(field, "target=*|dst=*|destination=*"))
			volume.guest = strchr(field, '=') + 1;
		else if (text_matches(field, "ro|readonly|ro=true|readonly=true|ro=1|readonly=1"))
			volume.is_read_only = true;
		else if (text_matches(field, "volume-nocopy|volume-nocopy=true"))
			volume.starts_empty = true;
		else if (text_matches(field, "type=bind|type=volume"))
			is_bind = equal(field, "type=bind");
		else
			is_known &= text_matches(field, "ro=false|readonly=false|consistency=*");
	}
	if (!is_known || !volume.guest || (is_bind && !volume.source))
		return fail(
			err,
			"%s: crossbox cannot mount '%s'\n"
			"write --mount type=bind,source=HOST,target=PATH or type=volume,source=NAME,target=PATH",
			work->call->command, text);
	if (!is_bind)
		return add_volume(work, &volume, err);
	add_bind(work, &volume);
	return 0;
}

int volumes_mount(const struct call *call, const struct image *image, const char *id,
		  struct request *request, struct error *err)
{
	const struct mounting work = {call, image, id, request};

	LIST_EACH (const char, volume, call->flags.volumes)
		if (read_volume_flag(&work, volume, err) < 0)
			return -1;
	LIST_EACH (const char, mount, call->flags.mounts)
		if (read_mount_flag(&work, mount, err) < 0)
			return -1;
	return 0;
}

int docker_create_volume(struct call *call, struct error *err)
{
	const char *folder;

	if (find_named(call, call->operands.items[0], &folder, err) < 0 ||
	    make_folder(folder, err) < 0)
		return -1;
	return puts(call->operands.items[0]) < 0;
}

int docker_list_volumes(struct call *call, struct error *err)
{
	(void)err;
	if (!call->flags.quiet)
		puts("DRIVER\tVOLUME NAME");
	if (data_path(VOLUMES))
		LIST_EACH (const char, name, tree_names(AT_FDCWD, data_path(VOLUMES)))
			printf("%s%s\n", call->flags.quiet ? "" : "local\t", name);
	return 0;
}

static const char *user_of(const struct engine *engine, const char *folder)
{
	LIST_EACH (const struct container, container, containers_all(engine)) {
		const json_t *mounts = json_object_get(container->record, "Mounts");

		for (size_t i = 0; i < json_array_size(mounts); i++)
			if (equal(json_text(json_array_get(mounts, i), "Source"), folder))
				return container->name;
	}
	return NULL;
}

int docker_remove_volume(struct call *call, struct error *err)
{
	LIST_EACH (const char, name, call->operands) {
		const char *folder;

		if (find_named(call, name, &folder, err) < 0)
			return -1;
		if (!path_exists(folder) && !call->flags.force)
			return fail(err, "%s: no such volume: %s\n`docker volume ls` lists them",
				    call->command, name);
		if (user_of(&call->engine, folder))
			return fail(err,
				    "%s: the volume %s is in use\nremove the container %s first",
				    call->command, name, user_of(&call->engine, folder));
		if (tree_remove(AT_FDCWD, folder, err) < 0)
			return -1;
		puts(name);
	}
	return 0;
}
