#include "wrappers/owners/owners.h"

/* From the folder of packages, a line leads up to a script with "../". */
static bool records(const char *about, const char *path)
{
	const char *record = file_read_regular(path_join(about, "RECORD"), MOST_DATABASE_BYTES);
	const char *ending = format("%s,", path_base(path));

	for (const char *at = record; at && (at = strstr(at, ending)); at++) {
		const char *line = memrchr(record, '\n', (size_t)(at - record));
		const char *listed = text_before(line ? line + 1 : record, ",\n");

		while (after_prefix(listed, "../"))
			listed += strlen("../");
		if (has_suffix(path, format("/%s", listed)))
			return true;
	}
	return false;
}

static bool search_site(const char *site, struct owned *file)
{
	LIST_EACH (const char, name, tree_names(AT_FDCWD, site)) {
		if (!text_matches(name, "?*-?*.dist-info") ||
		    !records(path_join(site, name), file->path))
			continue;

		const char *version = strchr(name, '-') + 1;

		file->claim = (struct claim){
			"wheel", text_replace(lower_case(text_before(name, "-")), "_", "-"),
			text_copy(version, strlen(version) - strlen(".dist-info")), "-"};
		return true;
	}
	return false;
}

/* A script in PREFIX/bin is recorded below PREFIX/lib. */
static bool search_prefix(const char *prefix, struct owned *file)
{
	LIST_EACH (const char, python, tree_names(AT_FDCWD, path_join(prefix, "lib")))
		LIST_EACH (const char, kind, LIST_OF("site", "dist"))
			if (after_prefix(python, "python") &&
			    search_site(format("%s/lib/%s/%s-packages", prefix, python, kind),
					file))
				return true;
	return false;
}

void owners_wheel(const struct job *job, const struct list *files)
{
	(void)job;
	LIST_EACH (struct owned, file, *files) {
		const char *folder = path_folder(file->path);

		if (!equal(folder, "/usr/bin") && has_suffix(folder, "/bin") &&
		    search_prefix(path_folder(folder), file))
			file->place = path_folder(folder);
		while (!file->place && !equal(folder = path_folder(folder), "/"))
			if (search_site(folder, file))
				file->place = text_matches(folder, "/?*/lib/python*/*-packages")
						      ? path_clean(path_join(folder, "../../.."))
						      : folder;
	}
}
