#include "run/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/packet.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "run/cache_folder.h"
#include "run/planning.h"
#include "store/store.h"

#define DEFAULT_SIZE (UINT64_C(5) << 30)
#define REMEDY "give --cache a folder that you can write"

static int make_part(const char *part, struct error *err)
{
	struct stat status;

	if (folder_make(part) < 0 || lstat(part, &status) < 0 || access(part, W_OK | X_OK) < 0) {
		error_set(err, errno, "--cache: cannot write in %s", part);
		return advise(err, REMEDY);
	}
	if (!S_ISDIR(status.st_mode))
		return fail(err,
			    "--cache: %s is a link, which a build may have left there\nremove it",
			    part);
	return 0;
}

/* pip writes there itself, so each project has a folder of its own, and the box gets only that. */
static int plan_downloads(const struct request *request, const char *cache, struct plan *plan,
			  struct error *err)
{
	static const char *const folders[] = {PIP_CACHE_FOLDERS};
	const char *project = request->project.top ? request->project.top : path_absolute(".");

	plan->pip_cache =
		format("%s/" CACHE_PIP "/%.16s", cache, digest_of(project, strlen(project)));
	if (make_part(path_folder(plan->pip_cache), err) < 0 || make_part(plan->pip_cache, err) < 0)
		return -1;
	TABLE_EACH (name, folders)
		mkdir(path_join(plan->pip_cache, *name), 0777);
	plan_mount(plan, MOUNT_WRITABLE, plan->pip_cache, plan->pip_cache);
	mounts_sort(plan);
	return 0;
}

int cache_plan(const struct request *request, struct cache *cache, struct plan *plan,
	       struct error *err)
{
	if (request->cache_size && !request->cache)
		return fail(err, "--cache-size limits a cache, and none is named\nadd --cache DIR");
	if (!request->cache || request->bypasses_cache)
		return 0;
	if (!*request->cache)
		return fail(err, "--cache: the folder's name is empty\n" REMEDY);
	*cache = (struct cache){path_absolute(request->cache),
				.size = request->cache_size ? request->cache_size : DEFAULT_SIZE};
	if (!plan->in_image && path_below(cache->folder, store_folder()))
		return fail(err,
			    "--cache: %s lies in the store, which no build may change\n"
			    "name a folder outside %s",
			    cache->folder, store_folder());
	plan->settings.has_cache = true;
	if (make_part(path_join(cache->folder, CACHE_STEPS), err) < 0)
		return -1;
	return plan_downloads(request, cache->folder, plan, err);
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

/* Fails like a system call. */
static int carry_out(const struct cache *cache, const struct keeper_request *request, int entry)
{
	const char *data;
	size_t size;

	errno = EINVAL;
	if (strspn(request->key, "0123456789abcdef") != sizeof(request->key) - 1 ||
	    request->key[sizeof(request->key) - 1] || request->slot < 0)
		return -1;
	switch (request->verb) {
	case KEEPER_GET:
		return get_entry(cache->folder, request, entry);
	case KEEPER_USED:
		return utimensat(AT_FDCWD, cache_slot(cache->folder, request->key, request->slot),
				 NULL, AT_SYMLINK_NOFOLLOW);
	case KEEPER_DROP:
		return unlink(cache_slot(cache->folder, request->key, request->slot));
	default:
		data = lseek(entry, 0, SEEK_SET) < 0 ? NULL : fd_read(entry, INT_MAX, &size);
		return data ? cache_put(cache->folder, request->key, data, size, cache->size) : -1;
	}
}

/* A child for each request, so that none waits for another. It ends when the run has let go. */
static _Noreturn void keep(const struct cache *cache, int socket)
{
	struct keeper_request request;
	int fds[PACKET_MOST_FDS];
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGCHLD, SIG_IGN);
	while (packet_receive(socket, &request, sizeof(request), fds)) {
		if (fork() == 0) {
			int answer = carry_out(cache, &request, fds[1]);

			answer = answer < 0 ? -errno : answer;
			_exit(fd_write(fds[0], &answer, sizeof(answer)) < 0);
		}
		TABLE_EACH (fd, fds)
			fd_close(fd);
	}
	wait(NULL);
	_exit(0);
}

int cache_begin(struct cache *cache, struct plan *plan, struct error *err)
{
	int ends[2];

	if (!cache->folder)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
	    (cache->keeper = fork()) < 0)
		return fail_errno(err, "--cache: cannot start a process");
	close(ends[cache->keeper != 0]);
	if (cache->keeper == 0)
		keep(cache, ends[1]);
	plan->cache_keeper = ends[0];
	return 0;
}

void cache_finish(const struct cache *cache, const struct plan *plan)
{
	if (!cache->folder)
		return;
	close(plan->cache_keeper);
	process_wait(cache->keeper);
	if (!plan->is_unconfined)
		cache_count_downloads(cache->folder, cache->size);
}
