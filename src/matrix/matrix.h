/* One command in several boxes. Each box's job is a process of its own, started here or through
 * a launcher, that works on a copy of the working folder. */
#pragma once

#include "base/base.h"

/* In a job's folder: its copy, and the seconds that its command took, written once that ended. */
#define JOB_COPY "work"
#define JOB_SECONDS "seconds"
/* Followed by the job's folder and its box. */
#define JOB_OPTION "--job-of-matrix"

enum job_result { JOB_ERROR, JOB_FAILED, JOB_PASSED }; /* JOB_ERROR: the command never ended */

struct box_job {
	const char *box, *log, *folder;
	pid_t pid; /* while it runs */
	enum job_result result;
	int status;
	double seconds;
	const char *first_error; /* printable; NULL if it passed */
};

struct matrix {
	struct list boxes;     /* their names */
	char **arguments;      /* of the verb, for each job to read again */
	const char *workspace; /* what each job gets a copy of */
	const char *launcher, *logs, *scratch;
	int64_t at_once;  /* 0 for the default */
	struct list jobs; /* of struct box_job */
};

/* Runs every job and fills in the rest of `matrix`. After a signal that ends a process, ends the
 * jobs, removes the copies and dies by that signal. */
int matrix_run(struct matrix *matrix, struct error *err);
size_t matrix_count(const struct matrix *matrix, enum job_result result);

void matrix_print_table(const struct matrix *matrix);
void matrix_print_json(const struct matrix *matrix);
/* One suite, with a test case for each box. */
int matrix_write_junit(const struct matrix *matrix, const char *path, struct error *err);

/* Text from a job's log is printable, and has no colours. */
#define LOG_UNWANTED (CHARS_CONTROL | CHARS_DELETE | CHARS_WIDE_CONTROL)
/* A file name for the box's log that is not yet in `taken`, and joins it. */
const char *log_name(const char *box, struct list *taken);
/* The line that best says why a build failed, or NULL if there is no line. */
const char *log_first_error(const char *log);
/* Its last `most` bytes. */
const char *log_tail(const char *log, size_t most);
