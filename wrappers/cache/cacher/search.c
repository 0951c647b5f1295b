/* A folder of -I in which a step finds nothing need not be the same one next time, as when one file
 * is compiled for several Pythons. The key has a placeholder for each such folder, and so have the
 * questions about what it holds. */
#include "wrappers/cache/cacher/cacher.h"

/* A placeholder is this byte and a letter. */
enum { MARK = '\2', MOST_FOLDERS = 64 };

struct list search_folders(const struct step_log *log)
{
	return subjects_of(log, EVENT_SEARCHED, MOST_FOLDERS);
}

const char *search_hide(const struct list *folders, size_t index, const char *path)
{
	const char *folder = folders->items[index];

	if (!path_below(path, folder))
		return NULL;
	return format("%c%c%s", MARK, (char)('0' + index), path + strlen(folder));
}

const char *search_show(const struct list *folders, const char *path)
{
	size_t index = *path == MARK ? (size_t)(path[1] - '0') : SIZE_MAX;

	return index < folders->count ? format("%s%s", (char *)folders->items[index], path + 2)
				      : path;
}

bool search_found_nothing(const struct step_log *log, const char *folder)
{
	unsigned looks = 0;

	LOG_EACH (event, log) {
		const char *path = event->subject + (event->kind == EVENT_ACCESS);

		if (!path_below(path, folder) || event->kind == EVENT_KEY ||
		    event->kind == EVENT_SEARCHED)
			continue;

		const char *rest = path + strlen(folder);

		if (!*rest && event->kind == EVENT_STAT)
			looks++;
		else if (event->kind == EVENT_ACCESS || (*rest && event->error != ENOENT) ||
			 (!*rest && event->kind != EVENT_LSTAT && event->kind != EVENT_LINK))
			return false;
	}
	/* A second look is for another option, or for a folder that the compiler always searches.
	 */
	return looks == 1;
}
