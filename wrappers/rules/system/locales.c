/* Telling by its name whether a locale may have a legacy character set: not ASCII and not UTF-8. */

#include "wrappers/rules/system/system.h"

#define ARCHIVE "locale-archive"
#define ARCHIVE_MAGIC 0xde020109

static bool is_legacy(const char *name)
{
	return !text_matches(name, "C|POSIX|*.utf8|*.UTF-8");
}

bool locale_is_legacy(const char *category)
{
	const char *const variables[] = {"LC_ALL", category, "LANG"};

	TABLE_EACH (variable, variables) {
		const char *name = getenv(*variable);

		if (name && *name)
			return is_legacy(name);
	}
	return false;
}

/* True also for an archive that cannot be read, or that has very many names. */
static bool archive_has_legacy(int folder)
{
	AUTO_CLOSE int fd = openat(folder, ARCHIVE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct {
		uint32_t magic, serial, hash_table[3], names_at, names_size;
	} header;
	char names[4096] = "";

	if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header) ||
	    header.magic != ARCHIVE_MAGIC || header.names_size >= sizeof(names) ||
	    pread(fd, names, header.names_size, header.names_at) != header.names_size)
		return true;
	for (size_t at = 0; at < header.names_size; at += strlen(names + at) + 1)
		if (is_legacy(names + at))
			return true;
	return false;
}

static bool folder_has_legacy(const char *path)
{
	DIR *folder = opendir(path);
	bool found = false;

	if (!folder)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(folder));) {
		if (equal(entry->d_name, ARCHIVE))
			found = archive_has_legacy(dirfd(folder));
		else
			found = *entry->d_name != '.' && is_legacy(entry->d_name);
	}
	closedir(folder);
	return found;
}

bool locales_include_legacy(const struct job *job)
{
	struct list folders = text_split(getenv("LOCPATH"), ":");

	list_add(&folders, format("%s/usr/lib/locale", job->sysroot));
	LIST_EACH (const char, folder, folders)
		if (folder_has_legacy(folder))
			return true;
	return false;
}
