#include "run/cache.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "run/planning.h"
#include "store/store.h"
#include "wrappers/cache/folder.h"

#define DEFAULT_SIZE (UINT64_C(5) << 30)
#define REMEDY "give --cache a folder that you can write"

/* The box gets only our own two folders, so that `--cache ~/.cache` gives away nothing else. */
static int plan_part(const char *cache, const char *name, struct plan *plan, struct error *err)
{
	const char *part = path_join(cache, name);
	struct stat status;

	if (folder_make(part) < 0 || lstat(part, &status) < 0 || access(part, W_OK | X_OK) < 0) {
		error_set(err, errno, "--cache: cannot write in %s", part);
		return advise(err, REMEDY);
	}
	if (!S_ISDIR(status.st_mode))
		return fail(err,
			    "--cache: %s is a link, which a build may have left there\nremove it",
			    part);
	plan_mount(plan, MOUNT_WRITABLE, part, part);
	return 0;
}

int cache_plan(const struct request *request, struct plan *plan, struct error *err)
{
	static const char *const downloads[] = {CACHE_PIP_FOLDERS};
	struct run_settings *settings = &plan->settings;

	if (request->cache_size && !request->cache)
		return fail(err, "--cache-size limits a cache, and none is named\nadd --cache DIR");
	if (!request->cache || request->bypasses_cache)
		return 0;

	const char *cache = path_absolute(request->cache);

	if (!*request->cache || strlen(cache) >= sizeof(settings->cache))
		return fail(err, "--cache: '%s' is empty or too long\n" REMEDY, request->cache);
	if (!plan->in_image && path_below(cache, store_folder()))
		return fail(err,
			    "--cache: %s lies in the store, which no build may change\n"
			    "name a folder outside %s",
			    cache, store_folder());
	if (plan_part(cache, CACHE_STEPS, plan, err) < 0 ||
	    plan_part(cache, CACHE_PIP, plan, err) < 0)
		return -1;
	TABLE_EACH (name, downloads)
		mkdir(format("%s/" CACHE_PIP "/%s", cache, *name), 0777);
	mounts_sort(plan);
	snprintf(settings->cache, sizeof(settings->cache), "%s", cache);
	settings->cache_size = request->cache_size ? request->cache_size : DEFAULT_SIZE;
	return 0;
}

void cache_finish(const struct plan *plan)
{
	if (*plan->settings.cache && !plan->is_unconfined)
		cache_count_downloads(plan->settings.cache, plan->settings.cache_size);
}
