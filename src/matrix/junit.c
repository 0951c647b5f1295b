#include "matrix/junit.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "matrix/log.h"

enum { MOST_OUTPUT = 256 * 1024 };

static const char *escape(const char *text)
{
	static const char *const entities[][2] = {
		{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};

	text = text_printable(text, strlen(text));
	for (size_t i = 0; i < COUNT_OF(entities); i++)
		text = text_replace(text, entities[i][0], entities[i][1]);
	return text;
}

static void write_case(FILE *file, const struct job *job)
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

	LIST_EACH (const struct job, job, &matrix->jobs)
		seconds += job->seconds;
	fprintf(file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"crossbox matrix\" tests=\"%zu\" failures=\"%zu\" "
		"errors=\"%zu\" time=\"%.3f\">\n",
		matrix->jobs.count, matrix_count(matrix, JOB_FAILED),
		matrix_count(matrix, JOB_ERROR), seconds);
	LIST_EACH (const struct job, job, &matrix->jobs)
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
	error_set(err, errno, "cannot write %s", path);
	return advise(err, "give --junit a file in a folder that can be written");
}
