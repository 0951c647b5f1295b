/* Locks: the exact files of each layer, as JSON. A lock may come from anywhere, so whatever
 * parses has been checked: it names no local file, and none of its names is a path. */
#pragma once

#include "sources/source.h"

enum { LOCK_FORMAT = 1 };

struct lock {
	struct list pins; /* of struct pin */
	unsigned edition; /* as in struct box; written from 2 on */
	bool is_newer;	  /* it failed to parse only because its format is not ours yet */
};

/* `file` is for messages. */
int lock_parse(const char *file, const char *data, size_t size, struct lock *lock,
	       struct error *err);
/* A file that does not exist is a lock without pins. */
int lock_read(const char *file, struct lock *lock, struct error *err);
const char *lock_format(const struct lock *lock);
int lock_write(const char *file, const struct lock *lock, struct error *err);
