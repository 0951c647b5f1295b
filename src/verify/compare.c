/* How two trees differ, byte for byte. Times do not count. */
#include "verify/verify.h"

#include <ar.h>

#include "wrappers/protocol/precompiled.h"

struct bytes {
	const char *data;
	size_t size;
};

struct comparison {
	int other;
	struct list *differences;
};

static bool same_bytes(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static void add_once(struct list *sections, const char *member, const char *name)
{
	text_add_once(sections, format("%s%s", member, name));
}

static void name_sections(struct bytes a, struct bytes b, const char *member, struct list *sections)
{
	struct elf_file one, other;
	struct elf_file_section first, second;
	size_t before = sections->count;

	if (!elf_file_over(&one, a.data, a.size) || !elf_file_over(&other, b.data, b.size))
		return;
	for (size_t i = 0;
	     elf_file_section(&one, i, &first) && elf_file_section(&other, i, &second); i++) {
		if (!equal(first.name, second.name)) {
			add_once(sections, member,
				 format("%s (in place of %s)", first.name, second.name));
			return; /* from here on they no longer line up */
		}
		if (!same_bytes((struct bytes){first.data, first.size},
				(struct bytes){second.data, second.size}))
			add_once(sections, member, first.name);
	}
	if (sections->count == before)
		add_once(sections, member, "(outside any section)");
}

/* Takes the next member off an archive. */
static bool next_member(struct bytes *archive, struct bytes *member, const char **name)
{
	const struct ar_hdr *header = (const struct ar_hdr *)archive->data;

	if (archive->size < sizeof(*header))
		return false;
	member->data = archive->data + sizeof(*header);
	member->size = strtoul(text_copy(header->ar_size, sizeof(header->ar_size)), NULL, 10);
	if (member->size > archive->size - sizeof(*header))
		return false;
	*name = text_copy(header->ar_name, sizeof(header->ar_name));

	size_t taken = sizeof(*header) + member->size;

	taken += taken % 2 && taken < archive->size;
	*archive = (struct bytes){archive->data + taken, archive->size - taken};
	return true;
}

static void name_members(struct bytes a, struct bytes b, struct list *sections)
{
	struct bytes one, other, long_names = {0};
	const char *name;

	while (next_member(&b, &other, &name) && next_member(&a, &one, &name)) {
		if (after_prefix(name, "//"))
			long_names = (struct bytes){text_copy(one.data, one.size), one.size};
		if (same_bytes(one, other))
			continue;
		if (name[0] == '/' && name[1] != ' ' &&
		    strtoul(name + 1, NULL, 10) < long_names.size)
			name = long_names.data + strtoul(name + 1, NULL, 10);
		/* Copied, since a member is aligned to two bytes only. */
		one.data = text_copy(one.data, one.size);
		other.data = text_copy(other.data, other.size);
		name_sections(one, other, format("%s:", text_before(name, "/")), sections);
	}
}

static bool is_archive(struct bytes file)
{
	return file.size >= SARMAG && memcmp(file.data, ARMAG, SARMAG) == 0;
}

static struct difference *record(const struct comparison *comparison, const char *path,
				 const char *kind)
{
	struct difference *difference = MAKE(struct difference, format("%s", path), .kind = kind);

	list_add(comparison->differences, difference);
	return difference;
}

static int map(int dir, const char *path, off_t size, struct bytes *file)
{
	AUTO_CLOSE int fd = size ? openat(dir, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;

	file->size = 0;
	file->data = size ? fd_map(fd, &file->size) : "";
	return file->data ? 0 : -1;
}

/* Precompiled headers, which only the compiler that wrote them reads. */
static bool are_precompiled_headers(struct bytes one, struct bytes other)
{
	const struct bytes files[] = {one, other};
	size_t from_twin = 0;

	TABLE_EACH (file, files) {
		const size_t tail =
			sizeof(struct precompiled_end) - offsetof(struct precompiled_end, mark);

		if (file->size < sizeof(struct precompiled_end) ||
		    memcmp(file->data, "gpch", 4) != 0)
			return false;
		from_twin += memcmp(file->data + file->size - tail, PRECOMPILED_MARK,
				    sizeof(PRECOMPILED_MARK)) == 0;
	}
	return from_twin == 1;
}

static int compare_files(const struct comparison *comparison, const struct tree_entry *entry,
			 off_t other_size, struct error *err)
{
	struct bytes one, other;

	if (map(entry->dir, entry->name, entry->status.st_size, &one) < 0 ||
	    map(comparison->other, entry->path, other_size, &other) < 0)
		return fail_errno(err, "cannot compare %s", entry->path);
	if (!same_bytes(one, other) && !are_precompiled_headers(one, other)) {
		struct list *sections = &record(comparison, entry->path, "content")->sections;

		if (is_archive(one) && is_archive(other))
			name_members((struct bytes){one.data + SARMAG, one.size - SARMAG},
				     (struct bytes){other.data + SARMAG, other.size - SARMAG},
				     sections);
		else
			name_sections(one, other, "", sections);
	}
	munmap((void *)one.data, one.size);
	munmap((void *)other.data, other.size);
	return 0;
}

static bool same_link(const struct comparison *comparison, const struct tree_entry *entry)
{
	char other[PATH_MAX] = "";

	return readlinkat(comparison->other, entry->path, other, sizeof(other) - 1) >= 0 &&
	       equal(entry->target, other);
}

static int compare_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct comparison *comparison = context;
	mode_t mode = entry->status.st_mode;
	struct stat other;

	if (entry->leaving)
		return 0;

	bool exists = fstatat(comparison->other, entry->path, &other, AT_SYMLINK_NOFOLLOW) == 0;

	if (!exists || (mode & S_IFMT) != (other.st_mode & S_IFMT)) {
		record(comparison, entry->path, exists ? "type" : "extra");
		return TREE_SKIP;
	}
	if (mode != other.st_mode)
		record(comparison, entry->path, "mode");
	else if (S_ISLNK(mode) && !same_link(comparison, entry))
		record(comparison, entry->path, "link");
	else if (S_ISREG(mode))
		return compare_files(comparison, entry, other.st_size, err);
	return 0;
}

static int find_missing(const struct tree_entry *entry, void *context, struct error *err)
{
	const struct comparison *comparison = context;
	struct stat other;

	(void)err;
	if (fstatat(comparison->other, entry->path, &other, AT_SYMLINK_NOFOLLOW) == 0)
		return S_ISDIR(other.st_mode) ? 0 : TREE_SKIP;
	record(comparison, entry->path, "missing");
	return TREE_SKIP;
}

int trees_compare(const char *one, const char *other, struct list *differences, struct error *err)
{
	AUTO_CLOSE int one_fd = open(one, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int other_fd = open(other, O_PATH | O_CLOEXEC);

	if (one_fd < 0 || other_fd < 0)
		return fail_errno(err, "cannot compare %s with %s", one, other);
	if (tree_walk(AT_FDCWD, one, compare_entry, &(struct comparison){other_fd, differences},
		      err) < 0)
		return -1;
	return tree_walk(AT_FDCWD, other, find_missing, &(struct comparison){one_fd, differences},
			 err);
}
