#include "engine/engine.h"
#include "cli/verb.h"

const struct option_row engine_options[] = {
	{"--env", &option_list, AT(request.env), "NAME[=VALUE]",
	 "set a variable in each container, or pass on the caller's"},
	{"--bind", &option_pairs, AT(request.binds), "HOST GUEST",
	 "show each container a file or folder of the host, writable"},
	{"--ro-bind", &option_pairs, AT(request.read_only_binds), "HOST GUEST",
	 "the same, read-only"},
	CACHE_OPTIONS(AT(request.cache), AT(request.cache_size)),
	{"--gpu", &option_flag, AT(request.has_gpu), NULL,
	 "give each container this machine's NVIDIA GPUs"},
	{"--exec", &option_choice, AT(request.exec_mode), EXEC_MODE_NAMES,
	 "how foreign programs are caught; default: CROSSBOX_EXEC"},
	{"--emulate", &option_flag, AT(request.emulate), NULL, "no twins: everything under qemu"},
	{"--cpu", &option_text, AT(request.cpu), "MODEL",
	 "the emulated processor; default: neoverse-n1"},
	{"--timeout", &option_number, AT(request.limits.seconds), "SECONDS",
	 "end each container's command then, with status 124"},
	{"--stats", &option_flag, AT(request.stats), NULL, "at the end, show how each program ran"},
	{"--shell-on-failure", &option_flag, AT(request.opens_shell), NULL,
	 "if the command fails, open a shell in its last container"},
	{0},
};

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	struct list options = list_of((const char *const *)arguments->words);

	options.count -= arguments->operands.count;
	options.items[options.count] = NULL;
	return engine_run(&arguments->request, &options, &arguments->operands, err);
}
#endif

VERB(.name = "engine", .rank = 25, .run = IN_RUNNER(run),
     .options = {layer_options, engine_options}, .operands = "[--] COMMAND...", .least = 1,
     .most = SIZE_MAX, .takes_command = true,
     .summary = "Run a command with crossbox as its docker and podman",
     .examples = "crossbox engine -- cibuildwheel --archs aarch64\n"
		 "crossbox engine -- docker run --rm crossbox/debian12 uname -m");
