#include "matrix/matrix.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/run_options.h"
#include "cli/verbs.h"
#include "matrix/junit.h"
#include "matrix/print.h"
#include "run/session.h"

struct arguments {
	struct matrix matrix;
	struct request request;
	struct list command;
	struct list job; /* its folder and its box, if this process is one */
	const char *junit;
	bool as_json;
};

#define AT(field) offsetof(struct arguments, field)

static const struct option_row matrix_options[] = {
	{"--box", "NAME|FILE", OPTION_LIST, AT(matrix.boxes),
	 "a box to run in; give it once for each"},
	{"--json", NULL, OPTION_FLAG, AT(as_json), "print JSON"},
	{"--junit", "FILE", OPTION_TEXT, AT(junit), "write JUnit XML there too"},
	{"--logs", "DIR", OPTION_TEXT, AT(matrix.logs),
	 "keep the logs there, not in a new folder under TMPDIR"},
	{"--launcher", "COMMAND", OPTION_TEXT, AT(matrix.launcher),
	 "start each box's job through it, as with srun"},
	{"--jobs", "N", OPTION_NUMBER, AT(matrix.at_once),
	 "boxes at a time; default: 1, or all with a launcher"},
	{"--scratch", "DIR", OPTION_TEXT, AT(matrix.scratch),
	 "for the copies; default: TMPDIR, or . with a launcher"},
	{JOB_OPTION, "DIR BOX", OPTION_LIST, AT(job), NULL},
	{0},
};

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
	if (launch_prepare(&arguments->request, &launch, err) < 0 ||
	    launch_on_copy(&launch, copy, err) < 0)
		return -1;
	launch.plan.argv = arguments->command;

	double began = clock_seconds();
	int status = session_run(&launch, err);

	/* A command that is not found has failed in this box, like any other. */
	if ((status >= 0 || err->status) &&
	    file_write(AT_FDCWD, path_join(folder, JOB_SECONDS),
		       format("%.3f", clock_seconds() - began), 0600) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	return status;
}

/* Pulls here, where there is a network, and finds a bad box or option before any job starts. */
static int prepare_boxes(const struct arguments *arguments, struct error *err)
{
	struct request request = arguments->request;
	struct launch launch;

	if (!arguments->matrix.boxes.count)
		return fail(err, "`crossbox matrix` lacks its boxes\n"
				 "name each with --box; `crossbox list` shows them");
	if (request.persist || request.debug || request.strace)
		return fail(err, "--persist, --debug and --strace are for one box at a time\n"
				 "use them with `crossbox run`");
	LIST_EACH (const char, box, &arguments->matrix.boxes) {
		request.choice.name = box;
		if (launch_prepare(&request, &launch, err) < 0)
			return -1;
	}
	return 0;
}

int verb_matrix(const struct verb *verb, char **argv, struct error *err)
{
	struct arguments arguments = {.matrix.arguments = argv, .request = REQUEST_DEFAULTS};
	const struct option_group groups[] = {{matrix_options, &arguments},
					      {LAYER_OPTIONS, &arguments.request.choice},
					      {run_options, &arguments.request},
					      {0}};
	struct matrix *matrix = &arguments.matrix;

	if (options_parse(verb, argv, groups, &arguments.command, err) < 0)
		return -1;
	if (arguments.job.count)
		return run_job(&arguments, err);
	if (prepare_boxes(&arguments, err) < 0 || matrix_run(matrix, err) < 0)
		return -1;
	(arguments.as_json ? matrix_print_json : matrix_print_table)(matrix);
	if (arguments.junit && matrix_write_junit(matrix, arguments.junit, err) < 0)
		return -1;
	return matrix_count(matrix, JOB_PASSED) == matrix->jobs.count ? 0 : STATUS_CHECK_FAILED;
}
