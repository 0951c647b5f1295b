/* Putting a step's questions to its surroundings. The same code answers when a result is kept and
 * when it is looked for. */
#pragma once

#include "wrappers/cache/cacher/names.h"

/* Files are answered for in relation to those before them, so one of these serves one step. */
struct asker {
	const struct list *names;
	struct list files;
};

struct answer {
	const char *text;
	int error;
	bool has_status;
	struct stat status;
	struct bytes content; /* of a regular file that was read; valid until the next question */
};

/* `subject` has its names shown. */
struct answer answer_question(struct asker *asker, enum event_kind kind, const char *subject);
/* Whether the path holds a temporary name. Only the step's own driver writes such a file. */
bool is_temporary(const struct list *names, const char *path);
