/* One command in several boxes. Each box's job is a process of its own, started here or through
 * a launcher, that works on a copy of the working folder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"

/* In a job's folder: its copy, and the seconds that its command took, written once that ended. */
#define JOB_COPY "work"
#define JOB_SECONDS "seconds"
/* Followed by the job's folder and its box. */
#define JOB_OPTION "--job-of-matrix"

enum job_result { JOB_ERROR, JOB_FAILED, JOB_PASSED }; /* JOB_ERROR: the command never ended */

struct job {
	const char *box, *log, *folder;
	pid_t pid; /* while it runs */
	enum job_result result;
	int status;
	double seconds;
	const char *first_error; /* printable; NULL if it passed */
};

struct matrix {
	struct list boxes; /* their names */
	char **arguments;  /* of the verb, for each job to read again */
	const char *launcher, *logs, *scratch;
	int64_t at_once;  /* 0 for the default */
	struct list jobs; /* of struct job */
};

/* Runs every job and fills in the rest of `matrix`. After a signal that ends a process, ends the
 * jobs, removes the copies and dies by that signal. */
int matrix_run(struct matrix *matrix, struct error *err);
size_t matrix_count(const struct matrix *matrix, enum job_result result);
