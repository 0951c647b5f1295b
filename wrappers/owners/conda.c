#include "wrappers/owners/owners.h"

#define RECORDS "conda-meta"

static const char *prefix_of(const char *path)
{
	while (!equal(path, "/"))
		if (path_exists(path_join(path = path_folder(path), RECORDS)))
			return path;
	return NULL;
}

/* A record is NAME-VERSION-BUILD.json, and has each of its files as a string. */
static void read_record(const char *prefix, const char *name, const struct list *files)
{
	AUTO_CLOSE int fd =
		open(format("%s/" RECORDS "/%s", prefix, name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char *package = text_copy(name, strlen(name) - strlen(".json"));
	char *build = strrchr(package, '-');
	char *version = memrchr(package, '-', (size_t)(build - package));
	size_t size;
	char *record = fd_map(fd, &size);

	*version = '\0';
	LIST_EACH (struct owned, file, *files) {
		const char *below = path_below(file->path, prefix);
		const char *listed = below ? format("\"%s\"", below) : NULL;

		if (record && listed && memmem(record, size, listed, strlen(listed))) {
			file->claim = (struct claim){"conda", package, version + 1, prefix};
			file->place = prefix;
		}
	}
	munmap(record, size);
}

void owners_conda(const struct job *job, const struct list *files)
{
	struct list prefixes = {0};

	(void)job;
	LIST_EACH (const struct owned, file, *files)
		if (prefix_of(file->path))
			text_add_once(&prefixes, prefix_of(file->path));
	LIST_EACH (const char, prefix, prefixes)
		LIST_EACH (const char, name, tree_names(AT_FDCWD, path_join(prefix, RECORDS)))
			if (text_matches(name, "?*-?*-?*.json"))
				read_record(prefix, name, files);
}
