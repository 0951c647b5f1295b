/* Reading the files of /proc that qemu gives wrongly, or knows only by one path. */
#include <stdarg.h>

#include "wrappers/qemu/guest/calls.h"

enum { ACCESS = 3, CREATING = 0100 | 020000000, NO_READING = 010000000, MOST_OPEN = 16 };

#define WEAK __attribute__((weak))
// NOLINTBEGIN(bugprone-reserved-identifier): glibc's second names, which need no dlsym
WEAK int __open64(const char *path, int flags, ...);
WEAK long __pread64(int fd, void *buffer, size_t size, long offset);
WEAK void *_IO_fopen(const char *path, const char *mode);
WEAK void *_dl_sym(void *handle, const char *name, void *caller); /* until glibc 2.33 */
// NOLINTEND(bugprone-reserved-identifier)
WEAK void *dlsym(void *handle, const char *name);
void *fdopen(int fd, const char *mode);
int fileno(void *stream);
int dirfd(void *folder);
int fseeko(void *stream, long offset, int whence);
void clearerr(void *stream);

/* The next library's. Another's constructor may come before ours, and call them from within malloc:
 * glibc's dlsym would not bear that, and before 2.34 it may be missing. */
static __typeof__(&__open64) next_open = __open64;
static __typeof__(&__pread64) next_pread = __pread64;
static __typeof__(&_IO_fopen) next_fopen = _IO_fopen;
static void *(*next_readdir)(void *folder);

__attribute__((constructor)) static void find_next(void)
{
	void *next = (void *)-1; // NOLINT(performance-no-int-to-ptr): RTLD_NEXT

	next_readdir = dlsym ? dlsym(next, "readdir") : _dl_sym(next, "readdir", find_next);
	if (!dlsym)
		return;
	next_open = dlsym(next, "open");
	next_pread = dlsym(next, "pread");
	next_fopen = dlsym(next, "fopen");
}

// NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): glibc has the second names, and musl dlsym
#define NEXT(function) (next_##function ? next_##function : (find_next(), next_##function))

/* A copy is renewed when it is read from its start again. */
static struct copy {
	unsigned long inode;
	int fd;
	enum own_file kind;
} copies[MOST_OPEN];

static bool is_same(int folder, const char *path, const char *wanted)
{
	unsigned long theirs[16], ours[16]; /* a struct stat begins with the device and the inode */

	theirs[0] = theirs[1] = ours[0] = ours[1] = 0;
	return call(FSTATAT, folder, (long)path, (long)theirs, 0) == 0 &&
	       call(FSTATAT, WORKING_FOLDER, (long)wanted, (long)ours, 0) == 0 &&
	       theirs[0] == ours[0] && theirs[1] == ours[1];
}

/* The name spares most paths the two calls. */
static bool is_file(int folder, const char *path, const char *wanted)
{
	const char *rest = path ? after(after_last(path, '/'), after_last(wanted, '/')) : NULL;

	return rest && !*rest && is_same(folder, path, wanted);
}

static unsigned long inode_of(int fd)
{
	unsigned long status[16];

	status[1] = 0;
	call(FSTAT, fd, (long)status, 0, 0);
	return status[1];
}

static void remember(int fd, enum own_file kind)
{
	struct copy *place = &copies[fd % MOST_OPEN];

	for (struct copy *copy = copies; copy < copies + MOST_OPEN; copy++)
		if (!copy->inode || inode_of(copy->fd) != copy->inode)
			place = copy;
	*place = (struct copy){inode_of(fd), fd, kind};
}

static void renew(int fd, long offset)
{
	for (const struct copy *copy = copies; !offset && copy < copies + MOST_OPEN; copy++)
		if (copy->inode && copy->fd == fd && inode_of(fd) == copy->inode)
			own_file_write(copy->kind, fd);
}

/* Negative for any other file. */
static int open_copy(int folder, const char *path, int flags)
{
	enum own_file kind = is_file(folder, path, "/proc/self/stat") ? OWN_STAT : OWN_STATUS;

	if ((flags & (ACCESS | CREATING | NO_READING)) ||
	    (kind == OWN_STATUS && !is_file(folder, path, "/proc/self/status")))
		return -1;

	int fd = (int)call(MEMFD_CREATE, (long)after_last(path, '/'), !!(flags & CLOSE_ON_EXEC), 0,
			   0);

	if (fd >= 0 && own_file_write(kind, fd)) {
		remember(fd, kind);
		return fd;
	}
	call(CLOSE, fd, 0, 0, 0);
	return -1;
}

#define MODE_AFTER(flags)                                                                          \
	({                                                                                         \
		va_list rest;                                                                      \
		va_start(rest, flags);                                                             \
		unsigned mode = (flags)&CREATING ? va_arg(rest, unsigned) : 0;                     \
		va_end(rest);                                                                      \
		mode;                                                                              \
	})

/* qemu knows /proc/cpuinfo by its path alone, and lscpu opens it from a descriptor of /proc. */
int openat(int folder, const char *path, int flags, ...)
{
	int copy = open_copy(folder, path, flags);

	if (copy >= 0)
		return copy;
	if (is_file(folder, path, "/proc/cpuinfo"))
		path = "/proc/cpuinfo";
	return with_errno(call(OPENAT, folder, (long)path, flags, MODE_AFTER(flags)));
}

int open(const char *path, int flags, ...)
{
	int copy = open_copy(WORKING_FOLDER, path, flags);

	return copy >= 0 ? copy : NEXT(open)(path, flags, MODE_AFTER(flags));
}

void *fopen(const char *path, const char *mode)
{
	bool only_reads = *mode == 'r' && after_last(mode, '+') == mode;
	int copy = only_reads ? open_copy(WORKING_FOLDER, path,
					  after_last(mode, 'e') != mode ? CLOSE_ON_EXEC : 0)
			      : -1;

	return copy >= 0 ? fdopen(copy, mode) : NEXT(fopen)(path, mode);
}

long pread(int fd, void *buffer, size_t size, long offset)
{
	renew(fd, offset);
	return NEXT(pread)(fd, buffer, size, offset);
}

long lseek(int fd, long offset, int whence)
{
	renew(fd, offset | whence);

	long result = call(LSEEK, fd, offset, whence, 0);

	return result < 0 && result > -PAGE ? with_errno(result) : result;
}

int fseek(void *stream, long offset, int whence)
{
	int code = *__errno_location();

	renew(fileno(stream), offset | whence);
	*__errno_location() = code;
	return fseeko(stream, offset, whence);
}

void rewind(void *stream)
{
	fseek(stream, 0, 0);
	clearerr(stream);
}

struct entry {
	unsigned long inode, next_place;
	unsigned short size;
	unsigned char kind;
	char name[];
};

/* A process's threads are listed in the order of their start, after "." and "..". qemu's own is
 * the second. */
static bool is_emulators_thread(void *folder, const struct entry *entry)
{
	return entry && entry->next_place == 4 && *entry->name >= '1' && *entry->name <= '9' &&
	       is_same(dirfd(folder), ".", "/proc/self/task");
}

void *readdir(void *folder)
{
	struct entry *entry = NEXT(readdir)(folder);

	return is_emulators_thread(folder, entry) ? NEXT(readdir)(folder) : entry;
}

ALIAS(open64, open);
ALIAS(openat64, openat);
ALIAS(readdir64, readdir);
ALIAS(fopen64, fopen);
ALIAS(pread64, pread);
ALIAS(lseek64, lseek);
// NOLINTBEGIN(bugprone-reserved-identifier): _FORTIFY_SOURCE's
ALIAS(__open_2, open);
ALIAS(__open64_2, open);
ALIAS(__openat_2, openat);
ALIAS(__openat64_2, openat);
// NOLINTEND(bugprone-reserved-identifier)
