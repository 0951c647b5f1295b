/* What an init and the dispatchers of its run tell each other in files. */
#include "sandbox/processes.h"

int run_folder_fill(const char *folder, const struct run_settings *settings, int *stats,
		    struct emulated *emulated, struct error *err)
{
	const int flags = O_CREAT | O_EXCL | O_CLOEXEC;
	AUTO_CLOSE int fd = open(path_join(folder, RUN_SETTINGS), O_WRONLY | flags, 0444);

	*stats = settings->stats ? open(path_join(folder, RUN_STATS), O_RDONLY | flags, 0666) : -1;
	if (fd < 0 || (!settings->emulate && emulated_open(emulated, folder) < 0) ||
	    fd_write(fd, settings, sizeof(*settings)) < 0 || (settings->stats && *stats < 0))
		return fail_errno(err, "cannot write to %s", folder);
	return 0;
}

bool run_folder_report(const char *folder, int status)
{
	bool has_stopped = false;

	for (int note = 0; folder && note < NOTE_COUNT; note++) {
		if (!path_exists(format("%s/" RUN_NOTE, folder, note)))
			continue;
		has_stopped |= note == NOTE_TWIN_STOPPED;
		/* The twin has said why, and has the last word if it was the command itself. */
		if (note != NOTE_TWIN_STOPPED || status != STATUS_FAILED)
			notice("%s", run_note_text((enum run_note)note));
	}
	return has_stopped && !status;
}
