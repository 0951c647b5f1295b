#include "cli/verb.h"

/* Docker's flags that change nothing here. */
static int read_off(const struct option_row *row, const char *value, void *field, struct error *err)
{
	(void)field;
	return text_matches(value, "false|0")
		       ? 0
		       : fail(err,
			      "crossbox makes no attestations\nwrite %s=false, or leave it out",
			      row->name);
}

static const struct option_type only_off = {1, .read = read_off};

static const struct option_row build_options[] = {
	{"--file", &option_text, AT(build.file), "FILE", "or -f; default: CONTEXT/Dockerfile"},
	{"-f", &option_text, AT(build.file), "FILE", NULL},
	{"--tag", &option_list, AT(build.tags), "NAME", "or -t; keep the image under that name"},
	{"-t", &option_list, AT(build.tags), "NAME", NULL},
	{"--platform", &option_list, AT(build.platforms), "LIST",
	 "default: linux/arm64; several make a manifest list"},
	{"--target", &option_text, AT(build.target), "STAGE", "stop at that stage"},
	{"--build-arg", &option_list, AT(build.arguments), "NAME[=VALUE]", "set an ARG"},
	{"--build-context", &option_list, AT(build.contexts), "NAME=PLACE", "one more context"},
	{"--secret", &option_list, AT(build.secrets), "id=ID,src=FILE",
	 "for RUN --mount=type=secret"},
	{"--ssh", &option_list, AT(build.agents), "default", "for RUN --mount=type=ssh"},
	{"--label", &option_list, AT(build.labels), "NAME=VALUE", "add a label"},
	{"--network", &option_text, AT(build.network), "MODE", "default, host or none"},
	{"--add-host", &option_list, AT(build.hosts), "NAME:ADDRESS",
	 "add to the steps' /etc/hosts"},
	{"--no-cache", &option_flag, AT(build.no_cache), NULL, "run every step again"},
	{"--pull", &option_flag, AT(build.pull), NULL, "ask the registry for newer base images"},
	{"--push", &option_flag, AT(build.push), NULL, "push each tag"},
	{"--output", &option_list, AT(build.outputs), "type=TYPE,dest=PATH",
	 "or -o; TYPE is local, tar, oci or docker"},
	{"-o", &option_list, AT(build.outputs), "type=TYPE,dest=PATH", NULL},
	{"--iidfile", &option_text, AT(build.id_file), "FILE", "write the image's id there"},
	{"--quiet", &option_flag, AT(build.quiet), NULL, "or -q; print only the image's id"},
	{"-q", &option_flag, AT(build.quiet), NULL, NULL},
	CACHE_OPTIONS(AT(request.cache), AT(request.cache_size)),
	{"--emulate", &option_flag, AT(request.emulate), NULL, "no twins: everything under qemu"},
	{"--cpu", &option_text, AT(request.cpu), "MODEL",
	 "the emulated processor; default: neoverse-n1"},
	{"--gpu", &option_flag, AT(request.has_gpu), NULL,
	 "give the aarch64 steps this machine's NVIDIA GPUs"},
	{"--offline", &option_flag, AT(request.choice.offline), NULL,
	 "use only the images and twins that the store holds"},
	{"--stats", &option_flag, AT(request.stats), NULL, "at the end, show how each program ran"},
	{"--shell-on-failure", &option_flag, AT(request.opens_shell), NULL,
	 "if a step fails, open a shell in it"},
	{"--load", &option_flag, AT(check), NULL, NULL},
	{"--rm", &option_flag, AT(check), NULL, NULL},
	{"--force-rm", &option_flag, AT(check), NULL, NULL},
	{"--progress", &option_text, AT(policy), "TYPE", NULL},
	{"--builder", &option_text, AT(policy), "NAME", NULL},
	{"--provenance", &only_off, 0, "false", NULL},
	{"--sbom", &only_off, 0, "false", NULL},
	{0},
};

#ifndef BUILDING_HELPER
static int run(struct arguments *arguments, struct error *err)
{
	struct list again = LIST_OF("crossbox", "build", "--shell-on-failure");

	for (char **word = arguments->words; *word; word++)
		if (!text_matches(*word, "-q|--quiet"))
			list_add(&again, text_quote(*word));
	arguments->build.again = text_join(&again, " ");
	return build_run(&arguments->request, &arguments->build, arguments->operands.items[0], err);
}
#endif

VERB(.name = "build", .rank = 22, .run = IN_RUNNER(run), .options = {build_options},
     .operands = "CONTEXT", .least = 1, .most = 1, .takes_truth = true,
     .summary = "Build an arm64 image from a Dockerfile",
     .examples =
	     "crossbox build -t app .\ncrossbox build --platform linux/amd64,linux/arm64 -t registry.example.com/app --push .");
