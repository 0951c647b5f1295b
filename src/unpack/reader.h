/* Reading archives with libarchive: tar, zip and ar, plain or compressed. */
#pragma once

#include "base/base.h"
#include <archive.h>
#include <archive_entry.h>

struct archive_file {
	const char *path;
	const char *name;  /* for messages */
	const char *inner; /* if set, patterns for a member that is the archive to read */
	const void *data;  /* the archive itself, in place of `path` */
	size_t size;
};

struct reader {
	const struct archive_file *file;
	struct archive *archive, *outer;
	struct archive_entry *entry; /* the current member */
	const char *path;	     /* its name, without "./" */
};

/* Returns 0 to go on, or -1. */
typedef int member_visitor(struct reader *reader, void *context, struct error *err);
int reader_each(const struct archive_file *file, member_visitor *visit, void *context,
		struct error *err);

/* Like read, from the current member. */
ssize_t reader_read(struct reader *reader, void *buffer, size_t size, struct error *err);
/* The whole of the current member, with a NUL after it. `size` may be NULL. */
int reader_text(struct reader *reader, char **text, size_t *size, struct error *err);
