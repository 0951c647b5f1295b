/* Whole files and descriptors. Unless they take a `struct error`, functions here fail like
 * system calls: -1 or NULL, with errno. Every descriptor made here is close-on-exec. */
#pragma once

#include "base/memory.h"
#include <stddef.h>
#include <sys/types.h>

void fd_close(const int *fd);
/* Closes the descriptor when its variable goes out of scope; errno survives. */
#define AUTO_CLOSE __attribute__((cleanup(fd_close)))
/* Hands over an AUTO_CLOSE descriptor. */
int fd_take(int *fd);
/* "/proc/self/fd/N", for calls that take no descriptor. */
const char *fd_path(int fd);

/* All the rest of the file, with a NUL after it. EFBIG past `most` bytes. `size` may be NULL. */
char *fd_read(int fd, size_t most, size_t *size);
/* The same from its start, for one that has just been written. */
char *fd_read_back(int fd, size_t most, size_t *size);
/* The whole file, without a copy. NULL, with a size of 0, if it is empty or cannot be mapped. */
void *fd_map(int fd, size_t *size);
char *file_read(int dir, const char *path, size_t most, size_t *size);
char *file_read_text(const char *path, size_t most);
/* NULL also for what is not a regular file. A FIFO does not make it wait. */
char *file_read_regular(const char *path, size_t most);
char *link_read(int dir, const char *path);

int fd_write(int fd, const void *data, size_t size);
/* A block for text_split_block. Returns its size. */
ssize_t fd_write_block(int fd, const struct list *strings);
/* Copies the rest of `from`. */
int fd_copy(int from, int to);
/* Creates or truncates. Does not follow a link in the last component. */
int file_write(int dir, const char *path, const char *text, mode_t mode);
/* Readers see the old file or the whole new one, also after a crash. */
int file_replace(const char *path, const void *data, size_t size, mode_t mode);

/* Like mkdir -p. */
int folder_make(const char *path);
/* A new private folder under TMPDIR whose name begins with `prefix`. */
char *folder_make_temporary(const char *prefix);

#define MOUNT_TABLE "/proc/self/mounts"
/* Of struct mntent. */
struct list mounts_read(const char *table);
