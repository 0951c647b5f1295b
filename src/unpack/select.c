/* Names of an archive's members, and which of them a layer takes. */
#include <fnmatch.h>

#include "unpack/unpack.h"

static struct list patterns_of(const struct layer *layer, const char *key)
{
	struct list patterns = layer_words(layer, key);

	for (size_t i = 0; i < patterns.count; i++)
		patterns.items[i] = path_clean(patterns.items[i]) + 1;
	return patterns;
}

struct selection selection_of(const struct layer *layer)
{
	const char *subdir = layer_text(layer, "subdir");

	return (struct selection){
		.subdir = subdir && path_clean(subdir)[1] ? path_clean(subdir) + 1 : NULL,
		.include = patterns_of(layer, "include"),
		.exclude = patterns_of(layer, "exclude"),
	};
}

const char *path_after_pattern(const char *path, const char *pattern)
{
	if (fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
		return NULL;
	for (; pattern; pattern = strchr(pattern + 1, '/')) {
		path += strcspn(path, "/");
		path += *path == '/';
	}
	return path;
}

static bool covers(const struct list *patterns, const char *path)
{
	LIST_EACH (const char, pattern, *patterns)
		if (!*pattern || fnmatch(pattern, path, FNM_LEADING_DIR) == 0)
			return true;
	return false;
}

const char *selection_apply(const struct selection *selection, const char *path)
{
	if (selection->subdir)
		path = path_after_pattern(path, selection->subdir);
	if (!path || !*path || covers(&selection->exclude, path))
		return NULL;
	return !selection->include.count || covers(&selection->include, path) ? path : NULL;
}

bool member_name_clean(const char *name, char *clean)
{
	char *end = clean;

	if (strlen(name) >= PATH_MAX)
		return false;
	for (size_t length; *(name += strspn(name, "/")); name += length) {
		length = strcspn(name, "/");
		if (length == 2 && after_prefix(name, ".."))
			return false;
		if (length == 1 && *name == '.')
			continue;
		if (end > clean)
			*end++ = '/';
		end = mempcpy(end, name, length);
	}
	*end = '\0';
	return true;
}
