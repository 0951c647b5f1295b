/* One kept result, as a file: a SHA-256 of its key and of all the rest, and two zstd frames. The
 * first holds the questions and the second the outputs, each as a row of records. */
#pragma once

#include "wrappers/cache/cacher/names.h"

/* A question has an event's kind, and its answer as the value. */
enum output_kind { OUTPUT_FILE = 'F', OUTPUT_TEXT = 'T', OUTPUT_GONE = 'G', OUTPUT_STREAM = 'S' };

struct record {
	char kind;
	const char *subject; /* with its names hidden; "1" or "2" for a stream */
	struct bytes value;  /* in an OUTPUT_TEXT, the names are hidden too */
};

void record_add(struct list *records, int kind, const char *subject, struct bytes value);

/* `data` is NULL if memory is short. */
struct bytes entry_pack(const char *key, const struct list *questions, const struct list *outputs);
/* These return false if it is damaged. The outputs come after the questions, from the same `entry`.
 */
bool entry_questions(const char *key, struct bytes *entry, struct list *questions);
bool entry_outputs(struct bytes *entry, struct list *outputs);
