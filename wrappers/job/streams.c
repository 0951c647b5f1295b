#include "wrappers/job/streams.h"

#include "base/base.h"

static int hold(struct streams *streams, int fd)
{
	streams->real[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (streams->real[fd] < 0)
		return 0; /* it is closed */

	AUTO_CLOSE int memory = memfd_create("held", MFD_CLOEXEC);

	if (memory < 0 || (fd == STDIN_FILENO && fd_copy(fd, memory) < 0))
		return -1;
	return dup2(memory, fd) < 0 ? -1 : 0;
}

static bool are_one_file(int one, int other)
{
	struct stat first, second;

	return fstat(one, &first) == 0 && fstat(other, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int streams_hold(struct streams *streams, bool input)
{
	*streams = (struct streams){{-1, -1, -1}, are_one_file(STDOUT_FILENO, STDERR_FILENO)};
	if (input && (hold(streams, STDIN_FILENO) < 0 || streams_rewind(streams) < 0))
		return -1;
	if (!isatty(STDOUT_FILENO) && hold(streams, STDOUT_FILENO) < 0)
		return -1;
	if (isatty(STDERR_FILENO))
		return 0;
	return streams->are_joined ? dup2(STDOUT_FILENO, STDERR_FILENO)
				   : hold(streams, STDERR_FILENO);
}

int streams_hold_errors(struct streams *streams)
{
	return isatty(STDERR_FILENO) ? hold(streams, STDERR_FILENO) : 0;
}

int streams_rewind(const struct streams *streams)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (streams->real[fd] < 0)
			continue;
		if (lseek(fd, 0, SEEK_SET) < 0 || (fd != STDIN_FILENO && ftruncate(fd, 0) < 0))
			return -1;
	}
	return 0;
}

int streams_release(const struct streams *streams)
{
	int result = 0;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (streams->real[fd] < 0)
			continue;
		if (lseek(fd, 0, SEEK_SET) < 0 || fd_copy(fd, streams->real[fd]) < 0)
			result = -1;
		dup2(streams->real[fd], fd);
	}
	if (streams->are_joined)
		dup2(STDOUT_FILENO, STDERR_FILENO);
	return result;
}
