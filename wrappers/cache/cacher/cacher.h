/* What the cacher's files share. main.c says what the cacher is. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/step_log.h"

struct bytes {
	const char *data; /* a NUL follows it */
	size_t size;
};

/* names.c */
/* Those of the log's events of one kind, each once, in order. */
struct list subjects_of(const struct step_log *log, enum event_kind kind, size_t most);
/* The step's names, each once, in the order of its arguments. */
struct list names_of(const struct step_log *log);
/* Whether placeholders can stand in these bytes, and be told from them. */
bool names_can_hide(struct bytes content);
const char *names_hide(const struct list *names, const char *text);
const char *names_show(const struct list *names, const char *text);
/* Whether the bytes may depend on a name: they hold one, or something like nvcc's. */
bool names_occur(const struct list *names, struct bytes content);

/* search.c */
/* The step's folders, each once, in the order of its arguments. */
struct list search_folders(const struct step_log *log);
/* The placeholder of the folder at `index`, followed by what comes after that folder in `path`.
 * NULL if the path is not that folder or below it. */
const char *search_hide(const struct list *folders, size_t index, const char *path);
const char *search_show(const struct list *folders, const char *path);
/* Whether the log has one look at the folder itself, and only failures below it. */
bool search_found_nothing(const struct step_log *log, const char *folder);

/* answers.c */
/* Files are answered for in relation to those before them, so one of these serves one step. */
struct asker {
	const struct list *names;
	struct list files;
};

struct answer {
	const char *text;
	int error;
	struct stat status;   /* zeroed unless a file was found */
	struct bytes content; /* of a regular file that was read; valid until the next question */
};

/* `subject` has its names shown. */
struct answer answer_question(struct asker *asker, enum event_kind kind, const char *subject);
/* Whether the path holds a temporary name. Only the step's own driver writes such a file. */
bool is_temporary(const struct list *names, const char *path);

/* entry.c */
/* A question has an event's kind, and its answer as the value. */
enum output_kind {
	OUTPUT_FILE = 'F',
	OUTPUT_PROGRAM = 'P', /* a new file, which may be executed */
	OUTPUT_TEXT = 'T',
	OUTPUT_GONE = 'G',
	OUTPUT_STREAM = 'S'
};

struct record {
	char kind;
	const char *subject; /* with its names hidden; "1" or "2" for a stream */
	struct bytes value;  /* in an OUTPUT_TEXT, the names are hidden too */
};

void record_add(struct list *records, int kind, const char *subject, struct bytes value);

/* `data` is NULL if memory is short. */
struct bytes entry_pack(const char *key, const struct list *questions, const struct list *outputs);
/* These return false if it is damaged. The frame after the questions holds the outputs. */
bool entry_questions(const char *key, struct bytes *entry, struct list *questions);
bool entry_next_frame(struct bytes *entry, struct list *records);

/* file_times.c */
/* Whether source text has the words of `#pragma GCC dependency`, as the preprocessor would read
 * them. */
bool file_times_are_compared(struct bytes text);

/* result.c */
/* Fills two lists of records. If the result may not be kept, says why in the log and returns false.
 */
bool result_gather(struct step_log *log, struct list *questions, struct list *outputs);
