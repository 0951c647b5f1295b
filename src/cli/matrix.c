#include "cli/verb.h"
#include "run/launch.h"

static const struct option_type option_boxes = {1, option_read_list, box_shipped_names};

static const struct option_row matrix_options[] = {
	{"--box", &option_boxes, AT(matrix.boxes), "NAME|FILE",
	 "a box to run in; give it once for each"},
	{"--json", &option_flag, AT(as_json), NULL, "print JSON"},
	{"--junit", &option_text, AT(junit), "FILE", "write JUnit XML there too"},
	{"--logs", &option_text, AT(matrix.logs), "DIR",
	 "keep the logs there, not in a new folder under TMPDIR"},
	{"--launcher", &option_text, AT(matrix.launcher), "COMMAND",
	 "start each box's job through it, as with srun"},
	{"--jobs", &option_number, AT(matrix.at_once), "N",
	 "boxes at a time; default: 1, or all with a launcher"},
	{"--scratch", &option_text, AT(matrix.scratch), "DIR",
	 "for the copies; default: TMPDIR, or . with a launcher"},
	{JOB_OPTION, &option_pairs, AT(job), "DIR BOX", NULL},
	{0},
};

#ifndef BUILDING_HELPER
static int run_job(struct arguments *arguments, struct error *err)
{
	const char *folder = arguments->job.items[0], *copy = path_join(folder, JOB_COPY);
	struct launch launch;

	if (!path_exists(copy))
		return fail(err,
			    "this machine cannot see %s\n"
			    "give --scratch a folder on a file system that all machines share",
			    copy);
	arguments->request.choice.name = arguments->job.items[1];
	if (launch_prepare(&arguments->request, &launch, err) < 0)
		return -1;
	launch_on_copy(&launch, copy);
	launch.plan.argv = arguments->operands;

	double began = clock_seconds();
	int status = launch_run_and_report(&launch, err);

	/* A command that is not found has failed in this box, like any other. */
	if ((status >= 0 || err->status) &&
	    file_write(AT_FDCWD, path_join(folder, JOB_SECONDS),
		       format("%.3f", clock_seconds() - began), 0600) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	return status;
}

/* Pulls here, where there is a network, and finds a bad box or option before any job starts.
 * The jobs share one snapshot, so if one box binds the project, all do: *widest is such a one. */
static int prepare_boxes(struct request request, const struct list *boxes, struct launch *widest,
			 struct error *err)
{
	struct list remarks = {0};
	struct launch launch;

	if (!boxes->count)
		return fail(err, "`crossbox matrix` lacks its boxes\n"
				 "name each with --box; `crossbox list` shows them");
	if (request.persist || request.debug || request.strace)
		return fail(err, "--persist, --debug and --strace are for one box at a time\n"
				 "use them with `crossbox run`");
	LIST_EACH (const char, box, *boxes) {
		request.choice.name = box;
		if (launch_prepare(&request, &launch, err) < 0)
			return -1;
		if (launch.request->persist)
			return fail(err,
				    "the 'persist' of %s is for one box at a time\n"
				    "use that box with `crossbox run`",
				    launch.box.name);
		if (launch.request->binds_project || !widest->request->binds_project)
			*widest = launch;
		LIST_EACH (const char, remark, launch.remarks)
			text_add_once(&remarks, remark);
	}
	widest->remarks = remarks;
	return 0;
}

static int run_boxes(struct arguments *arguments, struct matrix *matrix, struct error *err)
{
	struct launch widest = {.request = &arguments->request};
	struct list words = {0};

	if (prepare_boxes(arguments->request, &matrix->boxes, &widest, err) < 0)
		return -1;
	if (widest.request->binds_project)
		list_add(&words, "--top");
	list_add_all(&words, (const char *const *)arguments->words);
	matrix->arguments = list_argv(&words);
	matrix->workspace = request_workspace(widest.request);
	launch_remark(&widest);
	if (matrix_run(matrix, err) < 0)
		return -1;
	if (matrix_count(matrix, JOB_FAILED))
		launch_suggest_top(&widest);
	return 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct matrix *matrix = &arguments->matrix;

	if (arguments->job.count)
		return run_job(arguments, err);
	if (run_boxes(arguments, matrix, err) < 0)
		return -1;
	(arguments->as_json ? matrix_print_json : matrix_print_table)(matrix);
	if (arguments->junit && matrix_write_junit(matrix, arguments->junit, err) < 0)
		return -1;
	return matrix_count(matrix, JOB_PASSED) == matrix->jobs.count ? 0 : STATUS_CHECK_FAILED;
}
#endif

VERB(.name = "matrix", .rank = 120, .run = IN_RUNNER(run),
     .options = {matrix_options, layer_options, run_options}, .operands = "[--] COMMAND...",
     .least = 1, .most = SIZE_MAX, .takes_command = true,
     .summary = "Run a command in several boxes",
     .examples =
	     "crossbox matrix --box cuda11.8 --box cuda12.4 --box cuda13.0 -- make\n"
	     "crossbox matrix --box cuda12.4 --box cuda13.0 --launcher srun --junit out.xml -- make");
