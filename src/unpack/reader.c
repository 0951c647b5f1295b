#include "unpack/reader.h"

#include <locale.h>
#include <time.h>

enum { BLOCK_SIZE = 1 << 16, MOST_TEXT = 1 << 28 };

static struct archive *new_archive(void)
{
	struct archive *archive = archive_read_new();

	if (!archive)
		abort();
	/* Not "all": some of the other filters run outside programs. */
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_rpm(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip_seekable(archive);
	archive_read_support_format_ar(archive);
	return archive;
}

static int unreadable(const struct reader *reader, const char *why, struct error *err)
{
	return fail(err,
		    "cannot read the archive %s: %s\n"
		    "it must be a whole tar or zip file, plain or in gzip, bzip2, xz or zstd",
		    reader->file->name, why ? why : "it is damaged");
}

/* Returns 1 at a member and 0 at the end. */
static int next(struct reader *reader, struct archive *archive, struct error *err)
{
	int result = archive_read_next_header(archive, &reader->entry);

	if (result == ARCHIVE_EOF)
		return 0;
	/* A warning is about a name that is not UTF-8, or an attribute that we drop. */
	if ((result != ARCHIVE_OK && result != ARCHIVE_WARN) ||
	    !(reader->path = archive_entry_pathname(reader->entry)))
		return unreadable(reader, archive_error_string(archive), err);
	if (after_prefix(reader->path, "./"))
		reader->path += 2;
	return 1;
}

static la_ssize_t read_outer(struct archive *inner, void *outer, const void **block)
{
	size_t size;
	la_int64_t offset;
	int result = archive_read_data_block(outer, block, &size, &offset);

	if (result == ARCHIVE_OK || result == ARCHIVE_EOF)
		return result == ARCHIVE_OK ? (la_ssize_t)size : 0;
	archive_copy_error(inner, outer);
	return -1;
}

static int open_archive(struct reader *reader, struct error *err)
{
	const struct archive_file *file = reader->file;
	const char *inner = file->inner;
	struct archive *first = inner ? reader->outer : reader->archive;
	int found;

	if ((file->data ? archive_read_open_memory(first, file->data, file->size)
			: archive_read_open_filename(first, file->path, BLOCK_SIZE)) != ARCHIVE_OK)
		return unreadable(reader, archive_error_string(first), err);
	if (!inner)
		return 0;
	while ((found = next(reader, first, err)) > 0 && !text_matches(reader->path, inner))
		continue;
	if (found <= 0)
		return found < 0 ? -1 : unreadable(reader, format("it holds no %s", inner), err);
	if (archive_read_open(reader->archive, first, NULL, read_outer, NULL) != ARCHIVE_OK)
		return unreadable(reader, archive_error_string(reader->archive), err);
	return 0;
}

int reader_each(const struct archive_file *file, member_visitor *visit, void *context,
		struct error *err)
{
	struct reader reader = {.file = file, .archive = new_archive(), .outer = new_archive()};

	/* libarchive gives names in the locale's encoding, and reads zip's times as local. */
	setlocale(LC_CTYPE, "C.UTF-8");
	setenv("TZ", "UTC0", 1);
	tzset();

	int result = open_archive(&reader, err);

	while (result == 0 && (result = next(&reader, reader.archive, err)) > 0)
		result = visit(&reader, context, err);
	archive_read_free(reader.archive);
	archive_read_free(reader.outer);
	return result;
}

ssize_t reader_read(struct reader *reader, void *buffer, size_t size, struct error *err)
{
	ssize_t got = archive_read_data(reader->archive, buffer, size);

	return got < 0 ? unreadable(reader, archive_error_string(reader->archive), err) : got;
}

int reader_text(struct reader *reader, char **text, size_t *size, struct error *err)
{
	uint64_t length = (uint64_t)archive_entry_size(reader->entry);

	if (length > MOST_TEXT)
		return unreadable(reader, format("its %s is too large", reader->path), err);
	*text = allocate(length + 1);

	ssize_t got = reader_read(reader, *text, length, err);

	if (size)
		*size = (size_t)got;
	return got < 0 ? -1 : 0;
}
