/* Ending all that a run started. */
#include "base/base.h"

static pid_t parent_of(int proc, const char *pid)
{
	char text[512] = "";

	snprintf(text, sizeof(text), "%s/stat", pid);

	AUTO_CLOSE int fd = openat(proc, text, O_RDONLY | O_CLOEXEC);

	/* "PID (NAME) STATE PARENT ...", where NAME may hold anything. */
	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0 || !strrchr(text, ')'))
		return 0;
	return (pid_t)strtol(strrchr(text, ')') + strlen(") S "), NULL, 10);
}

/* Only children: until we reap one its id cannot pass to a stranger, and its own children
 * then become ours. */
static bool kill_children(void)
{
	DIR *proc = opendir("/proc");
	pid_t self = getpid();

	if (!proc)
		return false;
	for (struct dirent *entry; (entry = readdir(proc));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && parent_of(dirfd(proc), entry->d_name) == self)
			kill(pid, SIGKILL);
	}
	closedir(proc);
	return true;
}

void descendants_end(bool own_pids)
{
	for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
		if (reaped > 0)
			continue;
		if (own_pids && getpid() == 1)
			kill(-1, SIGKILL);
		else if (!kill_children())
			return;
		waitpid(-1, NULL, __WALL);
	}
}
