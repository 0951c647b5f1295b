#include "base/progress.h"

#include "base/base.h"

#define TERMINAL_SECONDS 0.2
#define LOG_SECONDS 10.0
#define ERASE_LINE "\r\033[K"

void progress_show(struct progress *progress, uint64_t more)
{
	double now = clock_seconds();

	if (!progress || now - progress->shown_at < TERMINAL_SECONDS)
		return;

	bool redraws = isatty(STDERR_FILENO) && !equal(getenv("TERM"), "dumb");

	if (progress->shown_at == 0) {
		progress->shown_at = now;
	} else if (redraws || now - progress->shown_at >= LOG_SECONDS) {
		fprintf(stderr, "%s  %.40s: %s of %s%s", redraws ? ERASE_LINE : "", progress->label,
			format_size(progress->done + more), format_size(progress->total),
			redraws ? "" : "\n");
		progress->shown_at = now;
		progress->is_drawn = redraws;
	}
}

void progress_clear(struct progress *progress)
{
	if (!progress || !progress->is_drawn)
		return;
	fputs(ERASE_LINE, stderr);
	progress->is_drawn = false;
}
