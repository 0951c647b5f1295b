#include "wrappers/protocol/step_outputs.h"

#include "base/base.h"
#include <sys/vfs.h>

enum { PROC_FILE_SYSTEM = 0x9fa0 };

int outputs_prepare(struct step_log *log)
{
	TABLE_EACH (output, log->outputs)
		if ((output->fd = memfd_create("output", MFD_CLOEXEC)) < 0)
			return -1;
	return 0;
}

int outputs_find(const struct step_log *log, const char *path)
{
	if (log && *path)
		TABLE_EACH (output, log->outputs)
			if (equal(output->path, path))
				return output->fd;
	return -1;
}

void outputs_forget(struct step_log *log)
{
	TABLE_EACH (output, log->outputs)
		*output->path = '\0';
}

const char *outputs_publish(const struct step_log *log)
{
	TABLE_EACH (output, log->outputs) {
		if (!*output->path)
			continue;

		int fd = outputs_open_real(output->path);
		bool is_written = fd >= 0 && lseek(output->fd, 0, SEEK_SET) == 0 &&
				  fd_copy(output->fd, fd) == 0;

		if (!is_written || close(fd) < 0)
			return output->path;
	}
	return NULL;
}

int outputs_open_real(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
	struct statfs system;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || fstatfs(fd, &system) < 0)
		return -1;
	if (!S_ISREG(status.st_mode) || !status.st_nlink || system.f_type == PROC_FILE_SYSTEM) {
		errno = EINVAL;
		return -1;
	}
	return ftruncate(fd, 0) < 0 ? -1 : fd_take(&fd);
}
