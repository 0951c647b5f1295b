/* The dispatcher answers, from inside the box, so the answer is the one that a run would get. */
#include "base/json.h"
#include "cli/verb.h"
#include "run/launch.h"
#include "store/store.h"
#include "view/open.h"
#include "wrappers/protocol/probes.h"

static const struct option_row which_options[] = {
	{"--json", &option_flag, AT(as_json), NULL, "print JSON"},
	{0},
};

#ifndef BUILDING_HELPER
static void print_json(int answer)
{
	json_t *all = json_pack("{sn sn s[]}", "package", "version", "missing");
	size_t size = 0;
	const char *data = fd_read_back(answer, 1 << 24, &size);
	struct list fields = text_split_block(data, size);

	for (size_t i = 0; i + 1 < fields.count; i += 2) {
		json_t *value = json_any_text(fields.items[i + 1]);

		if (equal(fields.items[i], "missing"))
			json_array_append_new(json_object_get(all, "missing"), value);
		else
			json_object_set_new(all, text_replace(fields.items[i], " ", "_"), value);
	}
	if (fields.count)
		json_print(all);
}

static int run(struct arguments *arguments, struct error *err)
{
	AUTO_CLOSE int answer = arguments->as_json ? memfd_create("answer", MFD_CLOEXEC) : -1;
	struct launch launch;
	struct outcome outcome;

	arguments->request.only_asks = true;
	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	launch.plan.streams[STDOUT_FILENO] = answer;
	LIST_ADD(&launch.plan.argv, TOOLS_DISPATCHER,
		 arguments->as_json ? WHICH_FIELDS_OPTION : "--which",
		 arguments->operands.items[0]);
	if (launch_run(&launch, &outcome, err) < 0)
		return -1;
	if (arguments->as_json)
		print_json(answer);
	return outcome.status;
}

/* A pull may be made in any folder, also in one that no run could have. */
static int run_survey(struct arguments *arguments, struct error *err)
{
	struct request *request = &arguments->request;
	struct launch launch;

	request->renews_twins = true;
	request->builds_twins = equal(arguments->words[1], PAIRS_BUILD);
	if (launch_prepare(request, &launch, IGNORED) < 0) {
		request->is_container = true;
		if (launch_prepare(request, &launch, err) < 0)
			return -1;
	}
	return survey_before(&launch, err);
}
#endif

static const struct verb survey_verb = {
	.name = "which " SURVEY_FORM " HOW",
	.run = IN_RUNNER(run_survey),
	.options = {box_options, layer_options},
	.operands = "",
	.summary = "Pair the tools of a box and of the project, for a pull",
	.examples = "crossbox pull",
};

VERB(.name = "which", .rank = 80, .run = IN_RUNNER(run), .form_option = SURVEY_FORM,
     .form = &survey_verb, .options = {box_options, layer_options, run_options, which_options},
     .operands = "PROGRAM", .least = 1, .most = 1,
     .summary = "Say how a program would run, and why",
     .examples = "crossbox which ptxas\ncrossbox which --json ./saxpy");
