/* Other programs, run to their end. */
#pragma once

#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"

struct process {
	struct list argv; /* argv[0] is looked up on PATH */
	struct list env;  /* NAME=VALUE, on top of ours */
	const char *folder;
	/* Where set, these receive the text of the stream; otherwise it is ours.
	 * Give both the same address to have the streams together. */
	char **output, **errors;
	bool reads_input;      /* ours */
	bool reports_progress; /* on standard output, which then goes to our standard error */
};

/* Returns its exit status (128+N after signal N), or -1 if it could not start; err->code is
 * then ENOENT for a program that is not installed. Its standard input is /dev/null, and it
 * is killed if we die. */
int process_run(const struct process *process, struct error *err);

/* Waits for a child, and returns its exit status in the same form. */
int process_wait(pid_t pid);
int exit_status_of(int wait_status);
/* By a fault of its own, not by a signal that someone sent to end it. */
bool process_has_crashed(int wait_status);
/* Ends this process as that one ended: with its status, or by its signal. */
_Noreturn void process_end_as(int wait_status);

/* Kills and reaps every descendant. The caller is a subreaper, or with `own_pids` the first
 * process of a PID namespace. */
void descendants_end(bool own_pids);

#define SIGNAL_SET(...) signal_set((const int[]){__VA_ARGS__, 0})
sigset_t signal_set(const int *numbers);
void signals_block_all(void);

/* Seconds on the monotonic clock. */
double clock_seconds(void);
