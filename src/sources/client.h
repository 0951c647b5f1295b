/* Running another ecosystem's client, such as apt-get or pip, for a layer. */
#pragma once

#include "base/process.h"
#include "sources/source.h"

struct client {
	const char *name;    /* in messages */
	const char *package; /* what to install if it is missing */
	const char *remedy;  /* for its own failures */
};

/* Collects standard output in *output. A failure quotes the end of the client's messages. */
int client_run(const struct task *task, const struct client *client, struct process process,
	       char **output, struct error *err);
/* The last lines of `text`, shortened to fit in a message. */
const char *last_lines(const char *text, size_t count);
