/* Holding back the standard streams, so that a program can run again as if for the first time.
 * A terminal is not held, since programs write otherwise to one. */
#pragma once

#include <stdbool.h>

struct streams {
	int real[3];	 /* the caller's, where ours is a file in memory; else -1 */
	bool are_joined; /* after 2>&1: one file keeps the two in order */
};

/* These fail like system calls. With `input`, standard input is read to its end first. */
int streams_hold(struct streams *streams, bool input);
/* Holds standard error even if it is a terminal. */
int streams_hold_errors(struct streams *streams);
/* Forgets the output, and goes back to the start of the input. */
int streams_rewind(const struct streams *streams);
/* Passes the output on. */
int streams_release(const struct streams *streams);
