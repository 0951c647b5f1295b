/* Writing a tar whose bytes depend on nothing but what is put in. */
#pragma once

#include <archive.h>

#include "base/base.h"
#include "base/digest.h"
#include "base/progress.h"

/* It goes to `fd`; or into the current member of `outer`; or, with neither, is only measured. */
struct tarball {
	const char *name; /* for messages */
	int fd;
	struct tarball *outer;
	struct progress *progress;

	struct archive *archive;
	struct digest digest; /* when only measured */
	uint64_t size;
	int code; /* the errno of a failed write */
};

struct tar_member {
	const char *path;
	mode_t mode;
	uint64_t size;
	int64_t time;
	const char *target, *same_as; /* of a symbolic link, and of a hard link */
};

typedef int tarball_filler(struct tarball *tarball, const void *context, struct error *err);
int tarball_write(struct tarball *tarball, tarball_filler *fill, const void *context,
		  struct error *err);

/* Begins a member. Its contents are all of `fd`, unless that is -1. */
int tarball_add(struct tarball *tarball, const struct tar_member *member, int fd,
		struct error *err);
int tarball_add_text(struct tarball *tarball, const char *path, const char *text,
		     struct error *err);
