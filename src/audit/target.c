#include "audit/target.h"

struct binary *target_load(struct target *target, enum home home, const char *path)
{
	const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	char resolved[PATH_MAX];

	if (home == HOME_HOST)
		path = path_absolute(path);
	else if (inroot_resolve(target->root, path, resolved) == 0)
		path = format("%s", resolved);
	LIST_EACH (struct binary, binary, target->loaded)
		if (binary->home == home && equal(binary->path, path))
			return binary;

	AUTO_CLOSE int fd =
		home == HOME_HOST ? open(path, flags) : inroot_open(target->root, path, flags);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	struct binary *binary = binary_read(elf);

	elf_end(elf);
	if (!binary_is_loadable(binary) || !binary_is_for(binary, target->arch))
		return NULL;
	binary->home = home;
	binary->path = path;
	list_add(&target->loaded, binary);
	return binary;
}

struct binary *target_find(struct target *target, bool is_musl, const char *name)
{
	const struct list *folders = is_musl ? &target->musl_folders : &target->folders;

	LIST_EACH (const char, folder, *folders) {
		struct binary *binary = target_load(target, HOME_TARGET, path_join(folder, name));

		if (binary)
			return binary;
	}
	return NULL;
}

/* Takes the absolute paths that begin a line, or follow a colon, and so skips comments. */
static void add_listed_folders(const struct target *target, const char *file, struct list *folders)
{
	LIST_EACH (const char, line, text_split(inroot_read(target->root, file), "\n:"))
		if (line[0] == '/')
			list_add(folders, text_before(line, " \t#"));
}

static void add_glibc_folders(struct target *target)
{
	add_listed_folders(target, "etc/ld.so.conf", &target->folders);
	LIST_EACH (const char, file, inroot_names(target->root, "etc/ld.so.conf.d"))
		if (has_suffix(file, ".conf"))
			add_listed_folders(target, path_join("etc/ld.so.conf.d", file),
					   &target->folders);
	LIST_ADD(&target->folders, path_join("/lib", target->arch->triplet),
		 path_join("/usr/lib", target->arch->triplet), "/lib64", "/usr/lib64", "/lib",
		 "/usr/lib");
}

/* musl's loader is its C library too. It reads its folders from a file that is named after it. */
static void add_musl(struct target *target, const struct list *library_path)
{
	struct list *folders = &target->musl_folders;

	LIST_EACH (const char, name, inroot_names(target->root, "lib")) {
		if (text_matches(name, "ld-musl-*.so.1"))
			target->musl = target_load(target, HOME_TARGET, path_join("/lib", name));
		if (!target->musl)
			continue;
		list_append(folders, *library_path);
		add_listed_folders(target, path_join("etc", text_replace(name, ".so.1", ".path")),
				   folders);
		if (folders->count == library_path->count)
			LIST_ADD(folders, "/lib", "/usr/local/lib", "/usr/lib");
		return;
	}
}

/* The newest symbol version that libc defines is its release, or near enough. */
static const char *find_glibc(struct target *target)
{
	const struct binary *libc = target_find(target, false, "libc.so.6");
	const char *newest[FAMILY_COUNT] = {0};

	if (libc)
		LIST_EACH (const struct version, version, libc->versions)
			family_raise(newest, version->name);
	return newest[FAMILY_GLIBC];
}

int target_open(struct target *target, const char *root, const struct arch *arch,
		const struct list *library_path, struct error *err)
{
	*target = (struct target){.arch = arch};
	target->root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (target->root < 0)
		return fail_errno(err, "cannot open the box's root %s", root);
	elf_version(EV_CURRENT);
	list_append(&target->folders, *library_path);
	add_glibc_folders(target);
	target->glibc = find_glibc(target);
	add_musl(target, library_path);
	return 0;
}
