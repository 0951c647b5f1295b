/* The steps of a pull, in their order. */
#pragma once

#include "base/json.h"
#include "sources/source.h"

/* Gives each of `tasks` its pin: from the box's lock, else from what the store remembers of a
 * layer with the same settings, else from its source. With `afresh`, only from its source.
 * Pins that are not the lock's then move to versions whose twins pair, where there are such.
 * Writes the lock if it has changed. The layers of --with have a lock of their own, and pass over
 * the store's memory: only so does `crossbox lock` renew them. */
int resolve_box(struct store *store, const struct box *box, const struct list *tasks, bool afresh,
		struct error *err);
/* Whether the box's locks hold exactly these pins. */
bool resolve_is_locked(const struct box *box, const struct list *tasks);
/* Sees to it that the store holds the task's layer, and gives the task its parts. A layer appears
 * there whole or not at all, and never changes. */
int layer_pull(struct task *task, struct error *err);
/* Sees to it that the store holds that view of `tasks`, whose layers are all there. */
int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *view_name, struct error *err);
/* Names the layer's `licence` and where its text lies, unless that has been done before. */
void licence_name_once(const struct task *task);

/* Locks: the shipped texts and each layer's files, as JSON. A lock may come from anywhere, so
 * whatever parses has been checked: it names no local file, and none of its names is a path. */
struct lock {
	struct list pins; /* of struct pin */
	json_t *boxes;	  /* see box/shipped.h; NULL in format 1 */
	bool is_newer;	  /* it failed to parse only because its format is not ours yet */
};

/* `file` is for messages. */
int lock_parse(const char *file, const char *data, size_t size, struct lock *lock,
	       struct error *err);
/* A file that does not exist is a lock without pins. */
int lock_read(const char *file, struct lock *lock, struct error *err);
const char *lock_format(const struct lock *lock);
int lock_write(const char *file, const struct lock *lock, struct error *err);
