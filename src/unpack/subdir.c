/* A `subdir` that is a link, or lies below one. An archive is read in one direction, and the link
 * may come after its target. So the links are noted, and the layer is unpacked a second time. */
#include "unpack/unpack.h"

/* Stands for the archive's top, so that a ".." past it shows. No link would name it. */
#define TOP "/\1"
enum { MOST_LINKS = 40 };

struct link {
	const char *path, *target;
};

void subdir_note_link(struct unpacker *unpacker, const char *path, const char *target)
{
	if (unpacker->selection.subdir && !unpacker->taken)
		list_add(&unpacker->links,
			 MAKE(struct link, format("%s", path), format("%s", target)));
}

/* What follows the leading components of `pattern` if they match all of `path`; else NULL. */
static const char *pattern_after_path(const char *pattern, const char *path)
{
	const char *rest = pattern + strcspn(pattern, "/");

	for (const char *at = path; *rest && (at = strchr(at, '/')); at++)
		rest += 1 + strcspn(rest + 1, "/");
	return equal(path_after_pattern(path, text_copy(pattern, (size_t)(rest - pattern))), "")
		       ? rest
		       : NULL;
}

static const char *as_pattern(const char *path)
{
	LIST_EACH (const char, sign, LIST_OF("\\", "*", "?", "["))
		path = text_replace(path, sign, format("\\%s", sign));
	return path;
}

/* From the top of the archive, or NULL if it lies outside. */
static const char *target_of(const struct link *link, const char *host_folder)
{
	const char *inside = host_folder ? path_below(link->target, host_folder) : NULL;
	const char *start = *link->target == '/' ? TOP : path_folder(path_join(TOP, link->path));

	return path_below(path_clean(path_join(start, inside ? inside : link->target)), TOP);
}

/* Of two links at one path, the later counts. NULL if the pattern leads through none, or several.
 */
static const struct link *link_on_the_way(const struct list *links, const char *pattern)
{
	const struct link *found = NULL;

	LIST_EACH (const struct link, link, *links) {
		if (!pattern_after_path(pattern, link->path))
			continue;
		if (found && !equal(found->path, link->path))
			return NULL;
		found = link;
	}
	return found;
}

const char *subdir_follow_links(const struct unpacker *unpacker, const char *host_folder)
{
	const char *pattern = unpacker->selection.subdir;

	for (int count = 0; pattern && count < MOST_LINKS; count++) {
		const struct link *link = link_on_the_way(&unpacker->links, pattern);

		if (!link)
			return count ? pattern : NULL;

		const char *target = target_of(link, host_folder);
		const char *rest = pattern_after_path(pattern, link->path);

		pattern = target ? path_clean(format("/%s%s", as_pattern(target), rest)) + 1 : NULL;
	}
	return NULL;
}
