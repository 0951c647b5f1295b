/* A run in the background. The kernel stops a background job that reads the terminal, but the
 * command is in a session of its own, where no such rule holds. So the runner looks for a process
 * that waits in a read, and stops the job as the kernel would have. */
#include <sys/syscall.h>

#include "sandbox/processes.h"

bool in_background(void)
{
	pid_t in_front = tcgetpgrp(STDIN_FILENO);

	return in_front > 0 && in_front != getpgrp();
}

/* This runs many times a second, so it allocates nothing. */
static bool waits_to_read(pid_t pid, const struct stat *terminal)
{
	char text[64], *rest;
	struct stat status;

	snprintf(text, sizeof(text), "/proc/%d/syscall", pid);

	AUTO_CLOSE int fd = open(text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (size <= 0)
		return false;
	text[size] = '\0';

	/* "NUMBER FIRST-ARGUMENT ...", or "running". */
	long call = strtol(text, &rest, 10);

	if (rest == text || (call != SYS_read && call != SYS_readv && call != SYS_splice))
		return false;
	snprintf(text, sizeof(text), "/proc/%d/fd/%d", pid, (int)strtol(rest, NULL, 16));
	return stat(text, &status) == 0 && status.st_dev == terminal->st_dev &&
	       status.st_ino == terminal->st_ino;
}

bool session_reads(pid_t session, int terminal)
{
	struct stat status;
	DIR *proc = fstat(terminal, &status) < 0 ? NULL : opendir("/proc");
	bool found = false;

	if (!proc)
		return false;
	for (struct dirent *entry; !found && (entry = readdir(proc));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		found = pid > 0 && getsid(pid) == session && waits_to_read(pid, &status);
	}
	closedir(proc);
	return found;
}
