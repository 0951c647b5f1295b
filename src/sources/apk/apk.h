/* What the files of the apk source share. */
#pragma once

#include "unpack/reader.h"

/* APKINDEX, and choosing packages from it. */
struct apk {
	const char *name, *version, *checksum;
	const char *depends, *provides; /* words, each a name with an optional condition */
	long priority;			/* among the providers of a name */
	const char *repository;
	bool is_chosen;
};

/* Adds a struct apk to `apks` for each record. */
void apk_index_parse(const char *text, const char *repository, struct list *apks);
/* Sets is_chosen on the packages that `words` name and, with `depends`, on all that they need.
 * `where` begins a message. */
int apk_choose(const struct list *apks, const struct list *words, bool depends, const char *where,
	       struct error *err);
/* Like strcmp. A revision counts only if both have one. */
int apk_version_compare(const char *a, const char *b);

/* Version 2 of apk's format. A file is gzip streams in a row, each a piece of one tar archive:
 * a package is signature, control and data; an index is signature and index. */
enum { MOST_SEGMENTS = 3 };

struct segments {
	struct archive_file parts[MOST_SEGMENTS];
	size_t count;
	void *mapping;
	size_t size;
};

/* A file with fewer than two segments is refused. `name` is for messages. */
int segments_open(struct segments *segments, const char *path, const char *name, struct error *err);
void segments_close(const struct segments *segments);
#define AUTO_SEGMENTS __attribute__((cleanup(segments_close))) struct segments

/* apk's chain of trust: a key signs the index, which has the checksum of each package's control
 * segment, which has the checksum of its data. */

/* `path` is an RSA public key in PEM, or a folder of them. Links there may not lead out of
 * `confined_to`, unless that is NULL. */
int apk_check_index(const struct segments *index, const char *path, const char *confined_to,
		    struct error *err);
/* `checksum` is the package's C: field. */
int apk_check_package(const struct segments *package, const char *checksum, struct error *err);
