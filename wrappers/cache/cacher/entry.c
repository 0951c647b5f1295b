/* One kept result, as a file: a SHA-256 of its key and of all the rest, and two zstd frames. The
 * first holds the questions and the second the outputs, each as a row of records. */
#include <zstd.h>

#include "base/digest.h"
#include "wrappers/cache/cacher/cacher.h"

enum { DIGITS = 64, LEVEL = 1 };
#define MOST_BYTES (UINT64_C(1) << 32)

void record_add(struct list *records, int kind, const char *subject, struct bytes value)
{
	list_add(records, MAKE(struct record, (char)kind, subject, value));
}

/* A record is its kind, its subject and a NUL, the size of its value, and that and a NUL. */
static struct bytes join_records(const struct list *records)
{
	size_t size = 0;

	LIST_EACH (const struct record, record, *records)
		size += strlen(record->subject) + sizeof(size) + record->value.size + 3;

	char *data = allocate(size + 1), *at = data;

	LIST_EACH (const struct record, record, *records) {
		*at++ = record->kind;
		at = stpcpy(at, record->subject) + 1;
		at = mempcpy(at, &record->value.size, sizeof(size));
		at = (char *)mempcpy(at, record->value.data, record->value.size) + 1;
	}
	return (struct bytes){data, size};
}

/* A NUL follows `end`. */
static bool split_records(const char *at, const char *end, struct list *records)
{
	while (at < end) {
		const char *subject = at + 1, *rest = subject + strlen(subject) + 1;
		struct bytes value = {rest + sizeof(value.size), 0};

		if (end - rest <= (ptrdiff_t)sizeof(value.size))
			return false;
		memcpy(&value.size, rest, sizeof(value.size));
		if (value.size >= (size_t)(end - value.data) || value.data[value.size])
			return false;
		record_add(records, *at, subject, value);
		at = value.data + value.size + 1;
	}
	return true;
}

static const char *checksum(const char *key, const char *frames, size_t size)
{
	struct digest digest = digest_start();

	digest_add_text(&digest, key);
	digest_add(&digest, frames, size);
	return digest_finish(&digest);
}

struct bytes entry_pack(const char *key, const struct list *questions, const struct list *outputs)
{
	const struct bytes frames[] = {join_records(questions), join_records(outputs)};
	size_t room = ZSTD_compressBound(frames[0].size) + ZSTD_compressBound(frames[1].size);
	char *data = allocate(DIGITS + room + 1);
	size_t used = 0;

	TABLE_EACH (frame, frames) {
		size_t size = ZSTD_compress(data + DIGITS + used, room - used, frame->data,
					    frame->size, LEVEL);

		if (ZSTD_isError(size))
			return (struct bytes){0};
		used += size;
	}
	memcpy(data, checksum(key, data + DIGITS, used), DIGITS);
	return (struct bytes){data, DIGITS + used};
}

bool entry_next_frame(struct bytes *entry, struct list *records)
{
	size_t packed = ZSTD_findFrameCompressedSize(entry->data, entry->size);
	unsigned long long size = ZSTD_getFrameContentSize(entry->data, entry->size);

	if (ZSTD_isError(packed) || size > MOST_BYTES)
		return false;

	char *data = allocate(size + 1);

	if (ZSTD_decompress(data, size, entry->data, packed) != size)
		return false;
	*entry = (struct bytes){entry->data + packed, entry->size - packed};
	return split_records(data, data + size, records);
}

bool entry_questions(const char *key, struct bytes *entry, struct list *questions)
{
	if (entry->size < DIGITS ||
	    memcmp(entry->data, checksum(key, entry->data + DIGITS, entry->size - DIGITS),
		   DIGITS) != 0)
		return false;
	*entry = (struct bytes){entry->data + DIGITS, entry->size - DIGITS};
	return entry_next_frame(entry, questions);
}
