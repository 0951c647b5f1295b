#include "base/status.h"
#include "wrappers/shim/shim.h"

void shim_stop(const char *action, const char *object)
{
	fflush(NULL);
	dprintf(STDERR_FILENO,
		"crossbox: %s runs as its x86_64 twin, which cannot %s %s\n"
		"  run the command with --emulate\n",
		shim_message()->program, action, object);
	close(open(shim_message()->stop_note, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
	_exit(STATUS_FAILED);
}
