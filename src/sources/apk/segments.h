/* Version 2 of apk's format. A file is gzip streams in a row, each a piece of one tar archive:
 * a package is signature, control and data; an index is signature and index. */
#pragma once

#include "unpack/reader.h"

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
