#include "box/places.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

static const char *own_folder(void)
{
	char path[PATH_MAX] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		return path_folder(path_absolute((const char *)getauxval(AT_EXECFN)));
	return path_folder(path);
}

/* We run from PREFIX/bin, from PREFIX/libexec/crossbox, or from a build tree. */
static const char *installed(const char *folder, const char *name)
{
	const char *own = own_folder();

	if (has_suffix(own, "/libexec/crossbox"))
		return path_clean(format("%s/../../%s/%s", own, folder, name));
	if (path_exists(path_join(own, HELPER_PROGRAM)))
		return path_join(own, name);
	return path_clean(format("%s/../%s/%s", own, folder, name));
}

const char *installed_program(const char *name)
{
	return installed("libexec/crossbox", name);
}

const char *installed_data(const char *name)
{
	return installed("share/crossbox", name);
}

const char *installed_runner(void)
{
	return installed("bin", "crossbox");
}

const char *store_folder(void)
{
	const char *store = getenv("CROSSBOX_STORE"), *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (store && *store)
		return path_absolute(store);
	if (cache && *cache == '/')
		return path_absolute(path_join(cache, "crossbox"));
	return path_absolute(path_join(home && *home ? home : "/", ".cache/crossbox"));
}

const char *store_path(const char *below)
{
	return format("%s/" STORE_FORMAT "/%s", store_folder(), below);
}
