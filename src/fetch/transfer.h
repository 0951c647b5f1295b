/* One URL into one file, through libcurl: with retries, resumption and a limit on stalls. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

struct transfer {
	const char *url;
	const char *proxy; /* NULL leaves it to the environment */
	int fd;		   /* open for appending; what it holds already is not fetched again */
	uint64_t most;	   /* bytes */
	struct progress *progress;

	bool is_gone;	  /* the failure is that the server has no such file */
	bool is_too_long; /* the server had more than `most`; this is no failure */
};

/* `connections` begins as NULL, and keeps them open from one transfer to the next.
 * With `is_gone`, the remedy is left to the caller. */
int transfer_run(void **connections, struct transfer *transfer, struct error *err);
