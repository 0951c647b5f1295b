#include <zlib.h>

#include "sources/apk/apk.h"

enum { GZIP_ONLY = 16 };

/* Of the gzip stream that `data` begins with; 0 if it is none. */
static size_t stream_length(unsigned char *data, size_t size)
{
	unsigned char discarded[1 << 16];
	z_stream stream = {.next_in = data};
	int result = inflateInit2(&stream, MAX_WBITS + GZIP_ONLY);

	while (result == Z_OK) {
		size_t left = size - stream.total_in;

		stream.avail_in = left < UINT_MAX ? (unsigned)left : UINT_MAX;
		stream.next_out = discarded;
		stream.avail_out = sizeof(discarded);
		result = inflate(&stream, Z_NO_FLUSH);
	}
	inflateEnd(&stream);
	return result == Z_STREAM_END ? stream.total_in : 0;
}

int segments_open(struct segments *segments, const char *path, const char *name, struct error *err)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0;

	*segments = (struct segments){0};
	if (fd < 0)
		return fail_errno(err, "cannot read %s", path);
	segments->mapping = fd_map(fd, &segments->size);
	while (used < segments->size && segments->count < MOST_SEGMENTS) {
		unsigned char *data = (unsigned char *)segments->mapping + used;
		size_t length = stream_length(data, segments->size - used);

		segments->parts[segments->count++] =
			(struct archive_file){.name = name, .data = data, .size = length};
		used += length;
	}
	if (segments->count >= 2 && used == segments->size)
		return 0;
	return fail(err,
		    "%s is unsigned, damaged, or not in version 2 of apk's format\n"
		    "try another mirror",
		    name);
}

void segments_close(const struct segments *segments)
{
	if (segments->mapping)
		munmap(segments->mapping, segments->size);
}
