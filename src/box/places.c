#include "box/places.h"

#include <sys/auxv.h>

static const char *own_folder(void)
{
	char path[PATH_MAX] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		return path_folder(path_absolute((const char *)getauxval(AT_EXECFN)));
	return path_folder(path);
}

/* We run from PREFIX/bin, from PREFIX/libexec/crossbox, or from a build tree. Like the store's
 * folder, the answer is kept: a run's start asks many times. */
static const char *installed(const char *folder, const char *name)
{
	static char own[PATH_MAX];
	static bool is_beside_helper;

	if (!*own) {
		snprintf(own, sizeof(own), "%s", own_folder());
		is_beside_helper = path_exists(path_join(own, HELPER_PROGRAM));
	}
	if (has_suffix(own, "/libexec/crossbox"))
		return path_clean(format("%s/../../%s/%s", own, folder, name));
	if (is_beside_helper)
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

static const char *store_as_named(void)
{
	const char *store = getenv("CROSSBOX_STORE"), *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (store && *store)
		return store;
	if (cache && *cache == '/')
		return path_join(cache, "crossbox");
	return path_join(home && *home ? home : "/", ".cache/crossbox");
}

const char *store_folder(void)
{
	static char *named, *resolved;
	const char *store = store_as_named();

	if (!resolved || !equal(named, store) || *store != '/') {
		free(named);
		free(resolved);
		named = strdup(store);
		resolved = strdup(path_absolute(store));
	}
	return resolved ? format("%s", resolved) : path_absolute(store);
}

const char *store_path(const char *below)
{
	return format("%s/" STORE_FORMAT "/%s", store_folder(), below);
}

/* The loader splits its path at colons before it expands $ORIGIN, and the store's may have one. */
struct list host_box_command(const char *root, const char *program)
{
	return LIST_OF(path_join(root, "usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"),
		       "--library-path", "$ORIGIN/../lib/x86_64-linux-gnu",
		       format("%s/usr/bin/%s", root, program));
}

const char *data_path(const char *below)
{
	const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");

	if (data && *data == '/')
		return path_absolute(path_join(data, below));
	if (home && *home == '/')
		return path_absolute(format("%s/.local/share/%s", home, below));
	return NULL;
}
