#include "run/launch.h"

#include <sys/socket.h>

#include "base/digest.h"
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

static int plan_server(const struct request *request, struct cache *cache, struct plan *plan,
		       struct error *err)
{
	/* A build can read the runner's command line. */
	if (text_matches(request->cache, "*://*:*@*"))
		return fail(
			err,
			"--cache: the address holds a password, which the build could read\nput it in REDISCLI_AUTH instead");
	if (!after_prefix(request->cache, "redis://"))
		return fail(
			err,
			"--cache: %s is no address that crossbox knows\ngive a folder, or redis://HOST[:PORT]",
			request->cache);
	if (request->cache_size)
		return fail(
			err,
			"--cache-size limits a folder, not a server\nleave it out, and set the server's maxmemory");
	cache->address = request->cache;
	plan->settings.has_cache = true;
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
	if (is_address(request->cache))
		return plan_server(request, cache, plan, err);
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

static _Noreturn void run_keeper(const struct cache *cache, int socket, struct error *err)
{
	const char *helper = installed_program(HELPER_PROGRAM);

	if (cache->folder)
		keeper_serve(cache, folder_backend, socket);
	dup2(socket, STDIN_FILENO);
	execl(helper, helper, REDIS_OPTION, cache->address, NULL);
	error_set(err, errno, "--cache: cannot run %s", helper);
	error_add_line(err, "install the whole of crossbox, or give --cache a folder");
	_exit(error_report(err));
}

int cache_begin(struct cache *cache, struct plan *plan, struct error *err)
{
	int ends[2];
	char ready;

	if (!plan->settings.has_cache)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ||
	    (cache->keeper = fork()) < 0)
		return fail_errno(err, "--cache: cannot start a process");
	close(ends[cache->keeper != 0]);
	if (cache->keeper == 0)
		run_keeper(cache, ends[1], err);
	plan->cache_keeper = ends[0];
	if (read(ends[0], &ready, 1) == 1)
		return 0;
	*err = (struct error){0}; /* the keeper has said why */
	return -1;
}

void cache_finish(const struct cache *cache, const struct plan *plan)
{
	if (!plan->settings.has_cache)
		return;
	close(plan->cache_keeper);
	process_wait(cache->keeper);
	if (cache->folder && !plan->is_unconfined)
		folder_count_downloads(cache);
}
