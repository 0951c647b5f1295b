/* Progress of long work, on standard error: one line that is redrawn on a terminal, and a new
 * line now and then in a log. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *label;
	uint64_t done, total; /* bytes */
	double shown_at;
	bool is_drawn;
};

/* `more` counts on top of `done`. `progress` may be NULL. */
void progress_show(struct progress *progress, uint64_t more);
/* Comes before anything else is printed. */
void progress_clear(struct progress *progress);
