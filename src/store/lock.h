/* Locks: the exact files of each layer, as JSON. A lock may come from anywhere, so whatever
 * parses has been checked: it names no local file, and none of its names is a path. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

enum { LOCK_FORMAT = 1 };

struct pinned_file {
	const char *name, *sha256;
	const char *url; /* relative if the mirror is a local folder; NULL if the box file says */
	const char *package, *version; /* NULL where the source knows none */
	uint64_t size;
};

struct pin {
	const char *name;   /* the layer's */
	const char *digest; /* of the settings that chose the files */
	const char *basis;  /* of what lower layers added to that choice; may be NULL */
	const char *mirror; /* what the URLs begin with; may be NULL */
	struct list files;  /* of struct pinned_file, in the order of unpacking */
};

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

bool is_sha256(const char *text);
/* What is wrong with the file, or NULL if a lock may hold it. */
const char *pinned_file_fault(const struct pinned_file *file);
