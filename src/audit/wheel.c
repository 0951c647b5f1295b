/* Python wheels: their built members. */
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "audit/internal.h"

enum { BLOCK_SIZE = 1 << 16 };

/* A member may be gigabytes, so it goes to a nameless file and not into memory. */
static int open_scratch_file(void)
{
	const char *folder = folder_make_temporary("crossbox-audit-");

	if (!folder)
		return -1;

	const char *path = path_join(folder, "member");
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		unlink(path);
	rmdir(folder);
	return fd;
}

static void blame_zip(struct report *report, struct archive *zip, const char *member)
{
	const char *reason = archive_error_string(zip);

	report_add(report, PROBLEM_DAMAGED, member,
		   format("is damaged: %s", reason ? reason : "the zip file cannot be read"));
}

static int read_member(struct report *report, struct archive *zip, const char *name,
		       struct error *err)
{
	char block[BLOCK_SIZE];
	ssize_t got = archive_read_data(zip, block, sizeof(block));

	if (got >= 0 && !input_is_built(block, (size_t)got))
		return 0;

	AUTO_CLOSE int fd = open_scratch_file();

	for (; got > 0; got = archive_read_data(zip, block, sizeof(block)))
		if (fd < 0 || fd_write(fd, block, (size_t)got) < 0)
			return fail_errno(err,
					  "cannot unpack a member of %s\n"
					  "set TMPDIR to a folder with room for it",
					  report->path);
	if (got < 0)
		blame_zip(report, zip, name);
	else
		input_add(report, fd, name);
	return 0;
}

int wheel_read(struct report *report, int fd, struct error *err)
{
	struct archive *zip = archive_read_new();
	struct archive_entry *entry;
	int result = 0;

	/* libarchive gives no name that the locale cannot spell. */
	setlocale(LC_CTYPE, "C.UTF-8");
	report->kind = "wheel";
	/* Like pip, go by the zip file's directory: a file that was cut short has none. */
	archive_read_support_format_zip_seekable(zip);

	int status = archive_read_open_fd(zip, fd, BLOCK_SIZE);

	while (result == 0 && (status == ARCHIVE_OK || status == ARCHIVE_WARN)) {
		status = archive_read_next_header(zip, &entry);
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			break;

		const char *name = archive_entry_pathname(entry);

		result = read_member(report, zip, format("%s", name ? name : "?"), err);
	}
	if (status < ARCHIVE_WARN)
		blame_zip(report, zip, NULL);
	archive_read_free(zip);
	return result;
}
