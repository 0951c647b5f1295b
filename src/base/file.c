#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include <mntent.h>

void fd_close(const int *fd)
{
	int code = errno;

	if (*fd >= 0)
		close(*fd);
	errno = code;
}

int fd_take(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

const char *fd_path(int fd)
{
	return format("/proc/self/fd/%d", fd);
}

char *fd_read(int fd, size_t most, size_t *size)
{
	struct stat status;
	size_t used = 0, room = 1024;

	if (fstat(fd, &status) == 0 && status.st_size > 0)
		room = ((size_t)status.st_size < most ? (size_t)status.st_size : most) + 1;

	char *data = allocate(room + 1);

	for (;;) {
		ssize_t got = read(fd, data + used, room - used);

		if (got == 0)
			break;
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return NULL;
		used += (size_t)got;
		if (used > most) {
			errno = EFBIG;
			return NULL;
		}
		if (used == room) {
			room *= 2;
			data = memcpy(allocate(room + 1), data, used);
		}
	}
	if (size)
		*size = used;
	return data;
}

void *fd_map(int fd, size_t *size)
{
	struct stat status;
	void *data = fd < 0 || fstat(fd, &status) < 0
			     ? MAP_FAILED
			     : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	*size = data == MAP_FAILED ? 0 : (size_t)status.st_size;
	return *size ? data : NULL;
}

char *fd_read_back(int fd, size_t most, size_t *size)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? NULL : fd_read(fd, most, size);
}

char *file_read(int dir, const char *path, size_t most, size_t *size)
{
	AUTO_CLOSE int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : fd_read(fd, most, size);
}

char *file_read_text(const char *path, size_t most)
{
	return file_read(AT_FDCWD, path, most, NULL);
}

char *file_read_regular(const char *path, size_t most)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	return fd_read(fd, most, NULL);
}

char *link_read(int dir, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(dir, path, target, sizeof(target));

	return length < 0 ? NULL : text_copy(target, (size_t)length);
}

int fd_write(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = write(fd, at, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return -1;
		at += written;
		size -= (size_t)written;
	}
	return 0;
}

ssize_t fd_write_block(int fd, const struct list *strings)
{
	size_t size = 0;

	LIST_EACH (const char, text, *strings)
		size += strlen(text) + 1;

	char *block = allocate(size), *end = block;

	LIST_EACH (const char, text, *strings)
		end = stpcpy(end, text) + 1;
	return fd_write(fd, block, size) < 0 ? -1 : (ssize_t)size;
}

int fd_copy(int from, int to)
{
	char buffer[65536];
	ssize_t got;

	while ((got = read(from, buffer, sizeof(buffer))) > 0)
		if (fd_write(to, buffer, (size_t)got) < 0)
			return -1;
	return (int)got;
}

int file_write(int dir, const char *path, const char *text, mode_t mode)
{
	AUTO_CLOSE int fd =
		openat(dir, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);

	return fd < 0 ? -1 : fd_write(fd, text, strlen(text));
}

int file_replace(const char *path, const void *data, size_t size, mode_t mode)
{
	char *draft = format("%s.XXXXXX", path);
	AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);

	if (fd < 0)
		return -1;
	if (fd_write(fd, data, size) == 0 && fchmod(fd, mode) == 0 && fsync(fd) == 0 &&
	    rename(draft, path) == 0)
		return 0;

	int code = errno;

	unlink(draft);
	errno = code;
	return -1;
}

int folder_make(const char *path)
{
	if (mkdir(path, 0777) == 0 || errno == EEXIST)
		return 0;

	const char *parent = path_folder(path);

	if (errno != ENOENT || equal(parent, path) || folder_make(parent) < 0)
		return -1;
	return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : -1;
}

char *folder_make_temporary(const char *prefix)
{
	const char *parent = getenv("TMPDIR");

	return mkdtemp(
		format("%s/%sXXXXXX", parent && *parent ? path_absolute(parent) : "/tmp", prefix));
}

struct list mounts_read(const char *table)
{
	FILE *file = setmntent(table, "re");
	struct list mounts = {0};

	for (const struct mntent *entry; file && (entry = getmntent(file));)
		list_add(&mounts, MAKE(struct mntent, .mnt_dir = format("%s", entry->mnt_dir),
				       .mnt_type = format("%s", entry->mnt_type),
				       .mnt_opts = format("%s", entry->mnt_opts)));
	if (file)
		endmntent(file);
	return mounts;
}
