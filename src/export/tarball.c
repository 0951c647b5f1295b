#include "export/tarball.h"

#include <archive_entry.h>

#include "box/places.h"

enum { BLOCK_SIZE = 1 << 18 };

static la_ssize_t emit(struct archive *archive, void *context, const void *data, size_t size)
{
	struct tarball *tarball = context, *outer = tarball->outer;

	(void)archive;
	tarball->size += size;
	progress_show(tarball->progress, tarball->size);
	if (outer && archive_write_data(outer->archive, data, size) != (la_ssize_t)size)
		tarball->code = outer->code ? outer->code : EIO;
	else if (!outer && tarball->fd < 0)
		digest_add(&tarball->digest, data, size);
	else if (!outer && fd_write(tarball->fd, data, size) < 0)
		tarball->code = errno;
	return tarball->code ? -1 : (la_ssize_t)size;
}

static int cannot_write(const struct tarball *tarball, struct error *err)
{
	const char *why =
		tarball->code ? strerror(tarball->code) : archive_error_string(tarball->archive);

	return fail(err,
		    "cannot write %s: %s\nfree some space there, or name a file on another disk",
		    tarball->name, why ? why : "libarchive gives no reason");
}

int tarball_write(struct tarball *tarball, tarball_filler *fill, const void *context,
		  struct error *err)
{
	struct archive *archive = tarball->archive = archive_write_new();

	if (!archive)
		abort();
	tarball->digest = digest_start();
	/* GNU's format takes names as bytes, so the locale has no say. */
	archive_write_set_format_gnutar(archive);
	archive_write_set_bytes_per_block(archive, BLOCK_SIZE);
	archive_write_set_bytes_in_last_block(archive, 1);

	int result = archive_write_open(archive, tarball, NULL, emit, NULL) == ARCHIVE_OK
			     ? fill(tarball, context, err)
			     : cannot_write(tarball, err);

	if (result < 0)
		archive_write_fail(archive);
	else if (archive_write_close(archive) != ARCHIVE_OK)
		result = cannot_write(tarball, err);
	archive_write_free(archive);
	progress_clear(tarball->progress);
	return result;
}

static int add_data(struct tarball *tarball, const void *data, size_t size, struct error *err)
{
	return archive_write_data(tarball->archive, data, size) < 0 ? cannot_write(tarball, err)
								    : 0;
}

int tarball_add(struct tarball *tarball, const struct tar_member *member, int fd, struct error *err)
{
	struct archive_entry *entry = archive_entry_new();
	char buffer[1 << 16];
	ssize_t got = 0;

	if (!entry)
		abort();
	archive_entry_copy_pathname(entry, member->path);
	archive_entry_set_mode(entry, member->mode);
	archive_entry_set_size(entry, (la_int64_t)member->size);
	archive_entry_set_mtime(entry, member->time, 0);
	if (member->target)
		archive_entry_copy_symlink(entry, member->target);
	if (member->same_as)
		archive_entry_copy_hardlink(entry, member->same_as);

	int result = archive_write_header(tarball->archive, entry);

	archive_entry_free(entry);
	if (result != ARCHIVE_OK)
		return cannot_write(tarball, err);
	while (fd >= 0 && (got = read(fd, buffer, sizeof(buffer))) > 0)
		if (add_data(tarball, buffer, (size_t)got, err) < 0)
			return -1;
	return got < 0 ? fail_errno(err, "cannot read %s", member->path) : 0;
}

int tarball_add_text(struct tarball *tarball, const char *path, const char *text, struct error *err)
{
	const struct tar_member member = {path, S_IFREG | 0644, strlen(text), .time = STORE_EPOCH};

	if (tarball_add(tarball, &member, -1, err) < 0)
		return -1;
	return add_data(tarball, text, member.size, err);
}
