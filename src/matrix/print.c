/* The results of a matrix: as a table, as JSON and as JUnit XML. */
#include "matrix/matrix.h"

#include "base/json.h"

enum { MOST_OUTPUT = 256 * 1024 };

static const char *const result_names[] = {
	[JOB_ERROR] = "error", [JOB_FAILED] = "fail", [JOB_PASSED] = "pass"};

void matrix_print_table(const struct matrix *matrix)
{
	int width = (int)strlen("BOX");

	LIST_EACH (const struct box_job, job, matrix->jobs)
		if ((int)strlen(job->box) > width)
			width = (int)strlen(job->box);
	printf("%-*s  %-6s  %8s  %s\n", width, "BOX", "RESULT", "TIME", "FIRST ERROR");
	LIST_EACH (const struct box_job, job, matrix->jobs)
		printf("%-*s  %-6s  %6.1f s%s%s\n", width, job->box, result_names[job->result],
		       job->seconds, job->first_error ? "  " : "",
		       job->first_error ? job->first_error : "");
	printf("\n%zu of %zu passed. The logs are in %s\n", matrix_count(matrix, JOB_PASSED),
	       matrix->jobs.count, matrix->logs);
}

void matrix_print_json(const struct matrix *matrix)
{
	json_t *jobs = json_array();

	LIST_EACH (const struct box_job, job, matrix->jobs)
		json_array_append_new(
			jobs,
			json_pack("{so ss si sf so so}", "box", json_any_text(job->box), "result",
				  result_names[job->result], "status", job->status, "seconds",
				  job->seconds, "first_error", json_any_text(job->first_error),
				  "log", json_any_text(job->log)));
	json_print(jobs);
}

static const char *escape(const char *text)
{
	static const char *const entities[][2] = {
		{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};

	text = utf8_sanitise(text, strlen(text), LOG_UNWANTED);
	for (size_t i = 0; i < COUNT_OF(entities); i++)
		text = text_replace(text, entities[i][0], entities[i][1]);
	return text;
}

static void write_case(FILE *file, const struct box_job *job)
{
	fprintf(file, "    <testcase classname=\"crossbox.matrix\" name=\"%s\" time=\"%.3f\">\n",
		escape(job->box), job->seconds);
	if (job->result != JOB_PASSED)
		fprintf(file, "      <%s type=\"exit status %d\" message=\"%s\"/>\n",
			job->result == JOB_FAILED ? "failure" : "error", job->status,
			escape(job->first_error));
	fprintf(file, "      <system-out>%s</system-out>\n    </testcase>\n",
		escape(log_tail(job->log, MOST_OUTPUT)));
}

static void write_suite(FILE *file, const struct matrix *matrix)
{
	double seconds = 0;

	LIST_EACH (const struct box_job, job, matrix->jobs)
		seconds += job->seconds;
	fprintf(file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"crossbox matrix\" tests=\"%zu\" failures=\"%zu\" "
		"errors=\"%zu\" time=\"%.3f\">\n",
		matrix->jobs.count, matrix_count(matrix, JOB_FAILED),
		matrix_count(matrix, JOB_ERROR), seconds);
	LIST_EACH (const struct box_job, job, matrix->jobs)
		write_case(file, job);
	fputs("  </testsuite>\n</testsuites>\n", file);
}

int matrix_write_junit(const struct matrix *matrix, const char *path, struct error *err)
{
	FILE *file = fopen(path, "we");

	if (file) {
		write_suite(file, matrix);

		bool is_whole = !ferror(file);

		if (fclose(file) == 0 && is_whole)
			return 0;
	}
	return fail_errno(
		err, "cannot write %s\ngive --junit a file in a folder that can be written", path);
}
