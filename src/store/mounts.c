/* Whether the store's file system shares locks among its nodes. */
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

static const struct {
	const char *types, *options;
} local_locks[] = {
	{"nfs|nfs4", "nolock|local_lock=all|local_lock=flock"},
	{"lustre", "localflock"},
	{"cifs|smb3", "nobrl"},
};

static const char *unescape(const char *place)
{
	static const char *const escapes[][2] = {
		{"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}};

	TABLE_EACH (escape, escapes)
		place = text_replace(place, (*escape)[0], (*escape)[1]);
	return place;
}

static const char *local_option(const char *type, const char *options)
{
	struct list each = text_split(options, ",");

	TABLE_EACH (row, local_locks)
		LIST_EACH (const char, option, &each)
			if (text_matches(type, row->types) && text_matches(option, row->options))
				return option;
	return NULL;
}

const char *local_locks_option(const char *mounts, const char *path)
{
	enum { PLACE = 1, TYPE, OPTIONS };
	struct list lines = text_split(mounts, "\n");
	const char *found = NULL;
	size_t deepest = 0;

	LIST_EACH (const char, line, &lines) {
		struct list fields = text_split(line, " ");
		const char *place = fields.count > OPTIONS ? unescape(fields.items[PLACE]) : NULL;

		if (!place || !path_below(path, place) || strlen(place) < deepest)
			continue;
		deepest = strlen(place);
		found = local_option(fields.items[TYPE], fields.items[OPTIONS]);
	}
	return found;
}
