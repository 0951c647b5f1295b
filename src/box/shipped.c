#include "box/shipped.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree.h"
#include "box/box.h"
#include "box/places.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789._-"

static struct list index_lines(const char *folder)
{
	const char *text =
		file_read(AT_FDCWD, path_join(folder, "templates/index"), BOX_MOST_BYTES, NULL);

	return text_split(text ? text : "", "\n");
}

/* A row's first word: a box's name, or patterns for names. */
static const char *names_of(const char *line)
{
	return *line == '#' ? "" : text_copy(line, strcspn(line, " "));
}

bool shipped_find(const char *folder, const char *name, struct shipped *found)
{
	*found = (struct shipped){.file = format("%s/%s.ini", folder, name)};
	if (name[strspn(name, NAME_LETTERS)])
		return false;
	if (path_exists(found->file))
		return true;

	struct list lines = index_lines(folder);
	const char *release = strstr(name, "cuda");

	LIST_EACH (const char, line, &lines) {
		if (!text_matches(name, names_of(line)))
			continue;

		struct list words = text_split(line, " ");

		found->file = format("%s/templates/%s.ini", folder, (char *)words.items[1]);
		list_add_all(&found->values, (const char *const *)words.items + 2);
		if (release)
			list_add(&found->values, format("RELEASE=%s", release + strlen("cuda")));
		return true;
	}
	return false;
}

const char *shipped_fill(const struct shipped *shipped, const char *text)
{
	LIST_EACH (const char, value, &shipped->values) {
		int length = (int)strcspn(value, "=");

		text = text_replace(text, format("@%.*s@", length, value), value + length + 1);
	}
	return text;
}

bool box_is_shipped(const char *name)
{
	return shipped_find(installed_data("boxes"), name, &(struct shipped){0});
}

struct list box_shipped_names(void)
{
	struct list files = tree_names(AT_FDCWD, installed_data("boxes")), names = {0};
	struct list lines = index_lines(installed_data("boxes"));

	LIST_EACH (const char, file, &files)
		if (has_suffix(file, ".ini"))
			list_add(&names, text_copy(file, strlen(file) - strlen(".ini")));
	LIST_EACH (const char, line, &lines)
		if (*names_of(line) && !strchr(names_of(line), '['))
			list_add(&names, names_of(line));
	text_sort(&names);
	return names;
}
