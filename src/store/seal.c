#include "base/digest.h"
#include "store/store.h"

#define SEAL_FILE NOTE_PREFIX "seal"

struct measure {
	struct digest contents, times;
	struct seal *seal;
};

static int add_file(struct measure *measure, const struct tree_entry *entry)
{
	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	const struct stat *status = &entry->status;

	measure->seal->bytes += (uint64_t)status->st_size;
	digest_add(&measure->times, &status->st_mtim, sizeof(status->st_mtim));
	digest_add(&measure->contents, &status->st_size, sizeof(status->st_size));
	return fd < 0 ? -1 : digest_add_fd(&measure->contents, fd);
}

static int add_entry(const struct tree_entry *entry, void *context, struct error *err)
{
	struct measure *measure = context;
	mode_t kind = entry->status.st_mode & (S_IFMT | S_IXUSR);

	if (entry->leaving || after_prefix(entry->path, NOTE_PREFIX))
		return 0;
	digest_add_text(&measure->contents, entry->path);
	digest_add(&measure->contents, &kind, sizeof(kind));
	if (S_ISREG(kind) && add_file(measure, entry) < 0)
		return fail_errno(err, "cannot read %s in the store", entry->path);
	digest_add_text(&measure->contents, entry->target);
	return 0;
}

static int seal_measure(const char *folder, struct seal *seal, struct error *err)
{
	struct measure measure = {digest_start(), digest_start(), seal};

	*seal = (struct seal){0};
	if (tree_walk(AT_FDCWD, folder, add_entry, &measure, err) < 0)
		return -1;
	seal->digest = digest_finish(&measure.contents);
	seal->times = digest_finish(&measure.times);
	return 0;
}

int seal_write(const char *folder, struct seal *seal, struct error *err)
{
	if (seal_measure(folder, seal, err) < 0)
		return -1;

	const char *text = format("%s %ju\n", seal->digest, (uintmax_t)seal->bytes);

	if (file_write(AT_FDCWD, path_join(folder, SEAL_FILE), text, 0644) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	return 0;
}

bool seal_read(const char *folder, struct seal *seal)
{
	struct list words = text_split(file_read_text(path_join(folder, SEAL_FILE), 256), " \n");

	*seal = (struct seal){0};
	if (words.count < 2 || !parse_number(words.items[1], UINT64_MAX, &seal->bytes))
		return false;
	seal->digest = words.items[0];
	return true;
}

static int restore_mode(const struct tree_entry *entry, void *count, struct error *err)
{
	mode_t mode = entry->status.st_mode;
	mode_t right = S_ISDIR(mode) || (mode & S_IXUSR) ? 0755 : 0644;

	if (after_prefix(entry->path, NOTE_PREFIX))
		return TREE_SKIP;
	/* A folder inherits this bit. */
	if (S_ISDIR(mode))
		right |= mode & S_ISGID;
	if (entry->leaving || S_ISLNK(mode) || (mode & ALLPERMS) == right)
		return 0;
	if (fchmodat(entry->dir, entry->name, right, 0) < 0)
		return fail_errno(err, "cannot restore the permissions of %s in the store",
				  entry->path);
	++*(int *)count;
	return 0;
}

int seal_restore_modes(const char *folder, struct error *err)
{
	int count = 0;

	return tree_walk(AT_FDCWD, folder, restore_mode, &count, err) < 0 ? -1 : count;
}

const char *seal_digest(const char *folder)
{
	struct seal seal;

	return seal_measure(folder, &seal, IGNORED) < 0 ? NULL : seal.digest;
}
