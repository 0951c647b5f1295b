/* The log of one compile step under --cache, in memory that three programs share.
 *
 * The dispatcher describes the step (step.c). The observer, preloaded into the twin, adds all that
 * the twin asks of its surroundings and each file that it writes (observer.c). The cacher stores
 * the result with those questions and their answers, and replays it wherever they get the same
 * answers again (main.c). Nothing predicts what a compiler reads. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define CHANGED "an input changed while it ran, or just before"
#define USES_TIME "it uses the date or the time"

/* Entries hold these letters. */
enum event_kind {
	EVENT_KEY = 'k',      /* a text that the result depends on, such as an argument */
	EVENT_NAME = 'n',     /* a temporary name, which differs from run to run */
	EVENT_SOURCE = 'i',   /* a file whose content goes into the key */
	EVENT_SEARCHED = 'd', /* a folder of -I; see search.h */

	EVENT_READ = 'r',
	EVENT_LIST = 'e', /* the names in a folder */
	EVENT_STAT = 's',
	EVENT_LSTAT = 'l',
	EVENT_ACCESS = 'a', /* the subject is a digit for the mode, and then the path */
	EVENT_LINK = 'y',
	EVENT_REAL_PATH = 'p',
	EVENT_FOLDER = 'f', /* the working folder */
	EVENT_VARIABLE = 'v',
	EVENT_STREAMS = 't', /* which of them are terminals, or one file */

	EVENT_WRITE = 'w',
	EVENT_CREATE = 'c', /* only if it was not there, as for a name of the program's choice */
	EVENT_REMOVE = 'x',
};

/* What a tool's family vouches for. */
enum step_trait {
	/* Its outputs are source text, in which one temporary name can be put for another. */
	STEP_WRITES_TEXT = 1,
	/* nvcc's numbers in the names of its files reach its output only as they are spelled. */
	STEP_ANY_NUMBER = 2,
	/* The same holds for the working folder, though it asks for that. */
	STEP_ANY_FOLDER = 4,
	/* It reads the clock, the machine's size or random bytes in every run, and not for its
	   output. */
	STEP_ANY_TIME = 8,
	/* It draws a random number, which its reviewer takes out of the output again. */
	STEP_ANY_SEED = 16,
	/* A folder of -I or -isystem counts only by what it holds, unless the output names it. */
	STEP_ANY_SEARCH = 32,
	/* It may have read a file whose descriptor is still at the start. */
	STEP_MAPS_FILES = 64,
};

struct file_identity {
	uint64_t device, inode, size;
	struct timespec changed, modified;
};

struct event {
	uint32_t size;
	char kind;
	int error;
	struct file_identity file; /* of a read, a list or a stat that succeeded */
	char subject[];		   /* for a link or a real path, the answer follows its NUL */
};

/* The build could change a file between the twin's writing it and the cacher's reading it. So the
 * twin writes to memory, and the file gets a copy once the step has ended. */
struct private_output {
	int fd;
	bool is_program;
	uint64_t device, inode; /* of the file */
	char path[PATH_MAX];	/* "" while it is unused */
};

struct step_log {
	struct private_output outputs[8];
	unsigned traits;
	char root[PATH_MAX];   /* what TOOLS_FOLDER lies below */
	struct timespec began; /* on the clock that stamps files */
	char key[65];	       /* once the cacher has looked for it */
	char unfit[256];       /* why the result cannot be kept, or "" */
	bool is_complete;      /* the last observed run came to a good end */
	bool is_abandoned;     /* it was stopped, and the step has to run again unobserved */
	bool is_refused;       /* the kernel would not let it be observed */
	size_t used;
	_Alignas(struct event) char events[16 << 20];
};

#define LOG_EACH(item, log)                                                                        \
	for (const struct event *(item) = (const struct event *)(log)->events;                     \
	     (const char *)(item) < (log)->events + (log)->used;                                   \
	     (item) = (const struct event *)((const char *)(item) + (item)->size))

/* The first reason stands. Returns false. */
static inline bool log_unfit(struct step_log *log, const char *reason)
{
	if (!*log->unfit)
		stpncpy(log->unfit, reason, sizeof(log->unfit) - 1);
	return false;
}

/* `answer` may be NULL. Returns NULL if the log is full. */
static inline struct event *log_add(struct step_log *log, enum event_kind kind, const char *subject,
				    const char *answer)
{
	size_t length = strlen(subject) + 1, more = answer ? strlen(answer) : 0;
	size_t size = (sizeof(struct event) + length + more + 8) & ~(size_t)7;
	struct event *event = (struct event *)(log->events + log->used);

	if (size > sizeof(log->events) - log->used) {
		log_unfit(log, "it looks at too many files");
		return NULL;
	}
	*event = (struct event){.size = (uint32_t)size, .kind = (char)kind};
	memcpy(event->subject, subject, length);
	memcpy(event->subject + length, answer ? answer : "", more + 1);
	log->used += size;
	return event;
}
