/* A cache in a folder, which is kept under its size. */

#include "cache/keeper.h"

/* The bytes of steps and of downloads, under the file's lock. A writer adds to it before it writes,
 * so a killed one leaves it too high, and the next trim counts anew. */
#define COUNTER "size"
struct sizes {
	uint64_t steps, downloads;
};

struct cached_file {
	const char *path;
	uint64_t size, *sum;
	struct timespec used;
};

struct count {
	const char *part;
	uint64_t *sum;
	struct list *files;
};

static uint64_t on_disk(uint64_t size)
{
	return (size + 4095) & ~(uint64_t)4095;
}

static int count_file(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct count *count = context;
	struct cached_file *file = NEW(struct cached_file);

	(void)err;
	if (!S_ISREG(entry->status.st_mode) || equal(entry->path, COUNTER))
		return 0;
	*file = (struct cached_file){path_join(count->part, entry->path),
				     on_disk((uint64_t)entry->status.st_size), count->sum,
				     entry->status.st_mtim};
	*count->sum += file->size;
	list_add(count->files, file);
	return 0;
}

static void count_part(int cache, const char *part, uint64_t *sum, struct list *files)
{
	struct count count = {part, sum, files};

	/* The walk fails if another build renames a file under it. */
	for (size_t before = files->count, tries = 0; tries < 5; tries++) {
		*sum = 0;
		files->count = before;
		if (tree_walk(cache, part, count_file, &count, IGNORED) == 0)
			break;
	}
}

static int oldest_first(const void *a, const void *b)
{
	const struct timespec *one = &(*(struct cached_file *const *)a)->used,
			      *other = &(*(struct cached_file *const *)b)->used;

	if (one->tv_sec != other->tv_sec)
		return one->tv_sec < other->tv_sec ? -1 : 1;
	return (one->tv_nsec > other->tv_nsec) - (one->tv_nsec < other->tv_nsec);
}

/* Builds write here and the runner trims too, so no link may lead it out of the folder. */
static void trim(int cache, struct sizes *sizes, uint64_t goal)
{
	struct list files = {0};

	count_part(cache, CACHE_STEPS, &sizes->steps, &files);
	count_part(cache, CACHE_PIP, &sizes->downloads, &files);
	list_sort(&files, oldest_first);
	for (size_t i = 0; i < files.count && sizes->steps + sizes->downloads > goal; i++) {
		const struct cached_file *file = files.items[i];
		AUTO_CLOSE int folder = inroot_open(cache, path_folder(file->path), O_PATH);

		if (unlinkat(folder, path_base(file->path), 0) == 0)
			*file->sum -= file->size;
	}
}

static int account(const char *folder, uint64_t added, bool counts_downloads, uint64_t most)
{
	AUTO_CLOSE int cache = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int steps = cache < 0 ? -1 : inroot_make_folder(cache, CACHE_STEPS);
	AUTO_CLOSE int counter =
		steps < 0 ? -1
			  : openat(steps, COUNTER, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
	struct sizes sizes = {0};

	if (counter < 0)
		return -1;
	flock(counter, LOCK_EX);
	if (pread(counter, &sizes, sizeof(sizes), 0) != sizeof(sizes))
		trim(cache, &sizes, most);
	else if (counts_downloads)
		count_part(cache, CACHE_PIP, &sizes.downloads, &(struct list){0});
	/* Down to four fifths, so that a full cache is not counted for each entry. */
	if (sizes.steps > most || sizes.downloads > most ||
	    sizes.steps + sizes.downloads + added > most)
		trim(cache, &sizes, (most - added) / 5 * 4);
	sizes.steps += added;
	return pwrite(counter, &sizes, sizeof(sizes), 0) == sizeof(sizes) ? 0 : -1;
}

void folder_count_downloads(const struct cache *cache)
{
	account(cache->folder, 0, true, cache->size);
}

static const char *cache_slot(const char *cache, const char *key, int slot)
{
	return format("%s/" CACHE_STEPS "/%.2s/%s-%d", cache, key, key + 2, slot);
}

static const char *choose_slot(const char *cache, const char *key)
{
	struct cached_file oldest = {0}, *one = &oldest;

	for (int slot = 0; slot < CACHE_SLOTS; slot++) {
		struct cached_file file = {.path = cache_slot(cache, key, slot)}, *other = &file;
		struct stat status;

		if (stat(file.path, &status) < 0)
			return file.path;
		file.used = status.st_mtim;
		if (!slot || oldest_first(&other, &one) < 0)
			oldest = file;
	}
	return oldest.path;
}

/* Nothing waits for the disk: after a crash, an entry's checksum tells whether it is whole. */
static int put_entry(const char *cache, const char *key, const void *entry, size_t size,
		     uint64_t most)
{
	if (on_disk(size) > most) {
		errno = EFBIG;
		return -1;
	}
	if (account(cache, on_disk(size), false, most) < 0)
		return -1;

	const char *slot = choose_slot(cache, key);
	char *fresh = format("%s.XXXXXX", slot);
	mode_t mask = umask(0);

	umask(mask);
	mkdir(path_folder(slot), 0777);

	int fd = mkostemp(fresh, O_CLOEXEC);

	if (fd < 0)
		return -1;

	bool is_written = fchmod(fd, 0666 & ~mask) == 0 && fd_write(fd, entry, size) == 0;

	if (close(fd) == 0 && is_written && rename(fresh, slot) == 0)
		return 0;

	int cause = errno;

	unlink(fresh);
	errno = cause;
	return cause == ENOENT ? 0 : -1; /* another build has trimmed it already */
}

static int get_entry(const char *folder, const struct keeper_request *request, int entry)
{
	for (int slot = request->slot; slot < CACHE_SLOTS; slot++) {
		AUTO_CLOSE int fd = open(cache_slot(folder, request->key, slot),
					 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0)
			return fd_copy(fd, entry) < 0 ? -1 : slot;
	}
	errno = ENOENT;
	return -1;
}

int folder_backend(const struct cache *cache, const struct keeper_request *request, int entry)
{
	const char *slot = cache_slot(cache->folder, request->key, request->slot), *data;
	size_t size;

	switch (request->verb) {
	case KEEPER_GET:
		return get_entry(cache->folder, request, entry);
	case KEEPER_USED:
		return utimensat(AT_FDCWD, slot, NULL, AT_SYMLINK_NOFOLLOW);
	case KEEPER_DROP:
		return unlink(slot);
	default:
		data = fd_read_back(entry, INT_MAX, &size);
		return data ? put_entry(cache->folder, request->key, data, size, cache->size) : -1;
	}
}
