#include "matrix/print.h"

#include <stdio.h>

#include "base/json.h"
#include "base/text.h"

static const char *const result_names[] = {
	[JOB_ERROR] = "error", [JOB_FAILED] = "fail", [JOB_PASSED] = "pass"};

void matrix_print_table(const struct matrix *matrix)
{
	int width = (int)strlen("BOX");

	LIST_EACH (const struct job, job, &matrix->jobs)
		if ((int)strlen(job->box) > width)
			width = (int)strlen(job->box);
	printf("%-*s  %-6s  %8s  %s\n", width, "BOX", "RESULT", "TIME", "FIRST ERROR");
	LIST_EACH (const struct job, job, &matrix->jobs)
		printf("%-*s  %-6s  %6.1f s%s%s\n", width, job->box, result_names[job->result],
		       job->seconds, job->first_error ? "  " : "",
		       job->first_error ? job->first_error : "");
	printf("\n%zu of %zu passed. The logs are in %s\n", matrix_count(matrix, JOB_PASSED),
	       matrix->jobs.count, matrix->logs);
}

void matrix_print_json(const struct matrix *matrix)
{
	json_t *jobs = json_array();

	LIST_EACH (const struct job, job, &matrix->jobs)
		json_array_append_new(
			jobs,
			json_pack("{so ss si sf so so}", "box", json_any_text(job->box), "result",
				  result_names[job->result], "status", job->status, "seconds",
				  job->seconds, "first_error", json_any_text(job->first_error),
				  "log", json_any_text(job->log)));
	json_print(jobs);
}
