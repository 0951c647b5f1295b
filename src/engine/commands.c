/* Docker's commands. */
#include "box/places.h"
#include "engine/internal.h"

/* Clients compare versions, so these are those of the commands that crossbox imitates. */
#define DOCKER_VERSION "20.10.0"
#define API_VERSION "1.41"
#define PODMAN_VERSION "4.0.0"

#define CREATE_FLAGS                                                                                    \
	"--cap-add --entrypoint --env --env-file --gpus --hostname --init --interactive --ipc --label " \
	"--memory --mount --name --net --network --pids-limit --platform --privileged --pull --quiet "  \
	"--rm --security-opt --shm-size --tty --ulimit --user --userns --volume --workdir"

static const char *version_of(const struct call *call)
{
	return call->engine.is_podman ? PODMAN_VERSION : DOCKER_VERSION;
}

static int print_short_version(struct call *call, struct error *err)
{
	(void)err;
	return printf("%s version %s, as crossbox %s imitates it\n",
		      call->engine.is_podman ? "podman" : "Docker", version_of(call),
		      build_version) < 0;
}

static int print_version(struct call *call, struct error *err)
{
	json_auto_t *part = json_pack("{ss ss ss ss s{ss}}", "Version", version_of(call),
				      call->engine.is_podman ? "APIVersion" : "ApiVersion",
				      API_VERSION, "Os", "linux", "Arch", "arm64", "Platform",
				      "Name", format("crossbox %s", build_version));
	json_auto_t *both = json_pack("{sO sO}", "Client", part, "Server", part);

	return template_print(call, both, err);
}

static int print_info(struct call *call, struct error *err)
{
	json_auto_t *info =
		json_pack("{ss ss ss ss si}", "ServerVersion", version_of(call), "OperatingSystem",
			  format("crossbox %s", build_version), "OSType", "linux", "Architecture",
			  "aarch64", "Containers", (int)containers_all(&call->engine).count);

	return template_print(call, info, err);
}

static const struct command {
	const char *names;	      /* the first is shown */
	const char *flags, *operands; /* with NULL for the flags, all words are operands */
	size_t least, most;
	int (*run)(struct call *call, struct error *err);
	/* In place of `run`: for the container that each operand names. */
	int (*run_on)(struct call *call, const struct container *container, struct error *err);
	bool takes_command;
} commands[] = {
	{"run", CREATE_FLAGS " --detach", "IMAGE [COMMAND...]", 1, SIZE_MAX, .run = docker_run,
	 .takes_command = true},
	{"create", CREATE_FLAGS, "IMAGE [COMMAND...]", 1, SIZE_MAX, .run = docker_create,
	 .takes_command = true},
	{"start", "--attach --interactive", "CONTAINER...", 1, SIZE_MAX, .run_on = docker_start},
	{"exec", "--detach --env --env-file --interactive --tty --user --workdir",
	 "CONTAINER COMMAND...", 2, SIZE_MAX, .run = docker_exec, .takes_command = true},
	{"cp", "--quiet", "FROM TO", 2, 2, .run = docker_copy},
	{"wait", "", "CONTAINER...", 1, SIZE_MAX, .run_on = docker_wait},
	{"stop", "--signal --time", "CONTAINER...", 1, SIZE_MAX, .run_on = docker_stop},
	{"kill", "--signal", "CONTAINER...", 1, SIZE_MAX, .run_on = docker_kill},
	{"rm", "--force --volumes", "CONTAINER...", 1, SIZE_MAX, .run = docker_remove},
	{"logs", "--follow", "CONTAINER", 1, 1, .run_on = docker_logs},
	{"ps|ls", "--all --format --quiet", "", 0, 0, .run = docker_list},
	{"inspect", "--format --type", "NAME...", 1, SIZE_MAX, .run = docker_inspect},
	{"pull|image pull", "--platform --quiet", "IMAGE", 1, 1, .run = docker_pull},
	{"image inspect", "--format --platform", "IMAGE...", 1, SIZE_MAX,
	 .run = docker_inspect_image},
	{"rmi|image rm", "--force --platform", "IMAGE...", 1, SIZE_MAX, .run = docker_remove_image},
	{"build|image build|buildx build|builder build", NULL, "", 0, 0, .run = docker_build},
	{"buildx create|buildx use|buildx inspect|buildx ls|buildx rm|buildx version", NULL, "", 0,
	 0, .run = docker_use_builder},
	{"images|image ls|image list", "--format --quiet", "[NAME]", 0, 1,
	 .run = docker_list_images},
	{"tag|image tag", "", "IMAGE NAME", 2, 2, .run = docker_tag},
	{"push|image push", "--quiet", "NAME", 1, 1, .run = docker_push},
	{"save|image save", "--output", "IMAGE", 1, 1, .run = docker_save},
	{"load|image load", "--input --quiet", "", 0, 0, .run = docker_load},
	{"volume create", "", "NAME", 1, 1, .run = docker_create_volume},
	{"volume ls|volume list", "--quiet", "", 0, 0, .run = docker_list_volumes},
	{"volume rm|volume remove", "--force", "NAME...", 1, SIZE_MAX, .run = docker_remove_volume},
	{"version", "--format", "", 0, 0, .run = print_version},
	{"info", "--debug --format", "", 0, 0, .run = print_info},
	{"--version|-v", "", "", 0, 0, .run = print_short_version},
};

static const char *command_names(void)
{
	struct list names = {0};

	TABLE_EACH (command, commands)
		list_add(&names, text_before(command->names, "|"));
	return text_join(&names, ", ");
}

static int open_engine(const struct option_row *const *tables, struct engine *engine,
		       struct error *err)
{
	const char *folder = getenv(ENGINE_VARIABLE);
	json_auto_t *settings =
		folder ? json_load_file(path_join(folder, ENGINE_SETTINGS), 0, NULL) : NULL;
	struct list options = json_texts(json_object_get(settings, "options"));
	struct option_parser parser = {.tables = tables};

	if (!settings)
		return fail(err, "crossbox serves as docker only while an engine runs\n"
				 "start the command as: crossbox engine -- COMMAND");
	engine->folder = folder;
	engine->start_folder = json_text(settings, "folder");
	engine->project = (struct project){json_text(settings, "top"),
					   .git_folder = json_text(settings, "git")};
	engine->output_folder = json_text(settings, "output");
	engine->request = REQUEST_DEFAULTS;
	if (options_parse(&parser, list_argv(&options), &engine->request, &(struct list){0}, err) !=
	    OPTIONS_OK)
		return fail(err, "the engine's settings in %s are damaged\nstart it anew", folder);
	return 0;
}

static int run_command(const struct command *command, char **argv, struct call *call,
		       struct error *err)
{
	int status = 0;

	if (!command->flags) {
		call->operands = list_of((const char *const *)argv);
		return command->run(call, err);
	}
	if (equal(*argv, "--help"))
		return printf("Usage: %s [FLAG...] %s\nFlags: %s\n", call->command,
			      command->operands, command->flags) < 0;
	if (flags_read(argv, command->flags, command->takes_command, call, err) < 0)
		return -1;
	if (call->operands.count < command->least || call->operands.count > command->most)
		return fail(err, "%s: wrong number of arguments\nwrite %s %s", call->command,
			    call->command, command->operands);
	if (command->run)
		return command->run(call, err);
	LIST_EACH (const char, name, call->operands) {
		struct container container;

		if (container_find(&call->engine, name, &container, err) < 0 ||
		    (status = command->run_on(call, &container, err)) < 0)
			return -1;
	}
	return status;
}

int docker_main(char **argv, const struct option_row *const *tables, struct error *err)
{
	const char *program = path_base(*argv++);
	struct call call = {.engine.is_podman = equal(program, "podman")};

	if (equal(*argv, "container"))
		argv++;
	if (!*argv || text_matches(*argv, "--help|-h|help"))
		return printf("This %s is crossbox. Its commands: %s\n", program, command_names()) <
		       0;

	const char *name = *argv++;

	if (text_matches(name, "image|volume|buildx|builder") && *argv)
		name = format("%s %s", name, *argv++);
	call.command = format("%s %s", program, name);
	TABLE_EACH (command, commands)
		if (text_matches(name, command->names))
			return open_engine(tables, &call.engine, err) < 0
				       ? -1
				       : run_command(command, argv, &call, err);
	return fail(err, "crossbox does not have the %s '%s' of %s\nit has: %s",
		    *name == '-' ? "flag" : "command", name, program, command_names());
}
