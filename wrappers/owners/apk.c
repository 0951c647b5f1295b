#include "wrappers/owners/owners.h"

/* A record names its package and version, then each folder and the files in it. */
void owners_apk(const struct job *job, const struct list *files)
{
	char *rest = file_read_regular("/lib/apk/db/installed", MOST_DATABASE_BYTES);
	const char *package = NULL, *version = NULL, *folder = "";

	(void)job;
	for (const char *line; rest && (line = strsep(&rest, "\n"));) {
		if (after_prefix(line, "P:"))
			package = line + 2;
		if (after_prefix(line, "V:"))
			version = line + 2;
		if (after_prefix(line, "F:"))
			folder = line + 2;
		if (!after_prefix(line, "R:") || !package || !version)
			continue;
		LIST_EACH (struct owned, file, *files)
			if (equal(path_base(file->path), line + 2) &&
			    owned_is_listed(file, format("/%s/%s", folder, line + 2)))
				owned_by_system(file, "apk", package, version);
	}
}
