#include "wrappers/owners/owners.h"

#include "wrappers/rules/family.h"

static const char *release_field(const char *release, const char *name)
{
	LIST_EACH (const char, line, text_split(release, "\r\n"))
		if (after_prefix(line, format("%s=", name)))
			return text_replace(text_replace(strchr(line, '=') + 1, "\"", ""), "'", "");
	return "";
}

/* As in debian/bookworm, almalinux/8.10 or alpine/3.21.2. */
static const char *distribution(const char *database)
{
	const char *release = file_read_regular("/etc/os-release", 1 << 16);

	if (!release)
		release = file_read_regular("/usr/lib/os-release", 1 << 16);
	return format("%s/%s", release_field(release, "ID"),
		      release_field(release,
				    equal(database, "dpkg") ? "VERSION_CODENAME" : "VERSION_ID"));
}

void owned_by_system(struct owned *file, const char *database, const char *package,
		     const char *version)
{
	file->claim = (struct claim){database, package, version, distribution(database)};
	file->place = "/";
}

bool owned_is_listed(const struct owned *file, const char *listed)
{
	return equal(file->path, listed) || equal(after_prefix(file->path, "/usr"), listed);
}

/* A toolkit that was copied into an image has no package, but its programs name their release. */
static void owners_stamp(const struct job *job, const struct list *files)
{
	(void)job;
	LIST_EACH (struct owned, file, *files) {
		const char *folder = path_folder(file->path);
		const char *top =
			path_folder(has_suffix(folder, "/nvvm/bin") ? path_folder(folder) : folder);
		const char *stamp = NULL;

		if (text_matches(path_base(file->path), CUDA_NAMES) &&
		    !(stamp = family_stamp(file->path)))
			stamp = family_stamp(path_join(top, "bin/nvcc"));
		if (!stamp || !strrchr(stamp, 'V'))
			continue;
		file->claim = (struct claim){"stamp",
					     has_suffix(file->path, "/cicc") ? "nvidia-nvvm"
									     : "nvidia-cuda-nvcc",
					     strrchr(stamp, 'V') + 1, "-"};
		file->place = top;
	}
}

/* micromamba is usually unpacked by hand, so its prefix is still the folder that it was built in.
 * It does not name its build, and the first is tried. */
static void owners_micromamba(const struct job *job, const struct list *files)
{
	(void)job;
	LIST_EACH (struct owned, file, *files) {
		const char *stamp = equal(path_base(file->path), "micromamba")
					    ? stamp_in(file->path, "mamba/", "mamba/[0-9]*")
					    : NULL;
		const char *prefix = stamp ? conda_placeholder(file->path) : NULL;

		if (!prefix)
			continue;
		file->place = path_folder(file->path);
		file->claim = (struct claim){"conda", "micromamba",
					     format("%s-0", strchr(stamp, '/') + 1), prefix};
	}
}

void owners_find(const struct job *job, const struct list *files)
{
	static owner_reader *const readers[] = {owners_conda,	  owners_wheel, owners_dpkg,
						owners_apk,	  owners_rpm,	owners_stamp,
						owners_micromamba};

	TABLE_EACH (reader, readers) {
		struct list rest = {0};

		LIST_EACH (const struct owned, file, *files)
			if (!file->claim.database)
				list_add(&rest, file);
		if (rest.count)
			(*reader)(job, &rest);
	}
}
