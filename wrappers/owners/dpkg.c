#include "wrappers/owners/owners.h"

#define LISTS "/var/lib/dpkg/info"

/* `stem` is NAME or NAME:ARCH. */
static const char *version_of(const char *status, const char *stem)
{
	const char *start = format("\nPackage: %s\n", text_before(stem, ":"));
	const char *arch = strchr(stem, ':');

	for (const char *at = status; (at = strstr(at, start)); at++) {
		const char *end = strstr(at, "\n\n");
		const char *record = text_copy(at, end ? (size_t)(end + 1 - at) : strlen(at));
		const char *version = strstr(record, "\nVersion: ");

		if (version && (!arch || strstr(record, format("\nArchitecture: %s\n", arch + 1))))
			return text_before(version + strlen("\nVersion: "), "\n");
	}
	return NULL;
}

static bool lists(const char *list, size_t size, const char *path)
{
	char line[PATH_MAX + 2];
	int length = path ? snprintf(line, sizeof(line), "\n%s\n", path) : 0;

	return length > 0 && (size_t)length < sizeof(line) &&
	       memmem(list, size, line, (size_t)length);
}

void owners_dpkg(const struct job *job, const struct list *files)
{
	const char *status = file_read_regular(DPKG_STATUS, MOST_DATABASE_BYTES);

	(void)job;
	if (!status)
		return;
	status = format("\n%s", status);
	LIST_EACH (const char, name, tree_names(AT_FDCWD, LISTS)) {
		if (!has_suffix(name, ".list"))
			continue;

		AUTO_CLOSE int fd = open(path_join(LISTS, name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		const char *stem = text_copy(name, strlen(name) - strlen(".list")), *version;
		size_t size;
		char *list = fd_map(fd, &size);

		LIST_EACH (struct owned, file, *files)
			if (list &&
			    (lists(list, size, file->path) ||
			     lists(list, size, after_prefix(file->path, "/usr"))) &&
			    (version = version_of(status, stem)))
				owned_by_system(file, "dpkg", text_before(stem, ":"), version);
		munmap(list, size);
	}
}
