/* The store's folder of pairs, as far as the runner and gc need to know it. */
#include "store/store.h"

#define HOLD "in-use"

const char *pairs_folder(void)
{
	return store_path(format(STORE_PAIRS "/%s", build_assembly_id));
}

int pairs_hold(const char *folder, int how)
{
	const char *path = path_join(folder, HOLD);
	AUTO_CLOSE int fd = open(path, (how & LOCK_EX ? O_RDWR : O_RDONLY) | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT && pairs_mark(path, "", 0) == 0)
		fd = open(path, O_RDWR | O_CLOEXEC);
	/* A file system without locks still serves. */
	return fd < 0 || (flock(fd, how) < 0 && errno == EWOULDBLOCK) ? -1 : fd_take(&fd);
}

int pairs_mark(const char *path, const char *text, int seconds)
{
	const struct timespec until[] = {{time(NULL), 0}, {time(NULL) + seconds, 0}};
	mode_t mask = umask(022);
	int result = folder_make(path_folder(path));

	umask(mask);
	if (result < 0 || (*text || path_exists(path) ? file_replace(path, text, strlen(text), 0644)
						      : file_write(AT_FDCWD, path, "", 0644)) < 0)
		return -1;
	return chmod(path, 0644) < 0 ? -1 : utimensat(AT_FDCWD, path, until, 0);
}
