/* The steps of a pull, in their order. */
#pragma once

#include "box/shipped.h"
#include "sources/source.h"

/* Gives each of `tasks` its pin: from the box's lock, else from what the store remembers of a
 * layer with the same settings, else from its source. With `afresh`, only from its source.
 * Adds tasks for the twins of the catalogue. Pins that are not the lock's then move to versions
 * whose twins pair, where there are such. Writes the lock if it has changed. The layers of --with
 * have a lock of their own, and pass over the store's memory: only so does `crossbox lock` renew
 * them. */
int resolve_box(struct store *store, const struct box *box, struct list *tasks, bool afresh,
		struct error *err);
/* Has the box pulled that holds the source's client, if this machine lacks that. */
int client_bring(struct task *task, struct error *err);
/* Adds to `box`, and to `added`, a layer of twins for each of the pinned `tasks` that has packages
 * of the catalogue. */
int twins_derive(struct box *box, const struct shipped_text *catalogue, const struct list *tasks,
		 struct list *added, struct error *err);
/* Like a source's `resolve`, for such a layer. It goes without the packages that there are not. */
int twins_resolve(struct task *task, struct error *err);
/* Says that a box has to do without such a layer, and why. */
void twins_report_lack(const struct task *task, const struct error *fault);
/* Adds each word of the layer's `packages` that its source has. The first needs its client. */
int packages_offered(struct task *task, struct list *offered, struct error *err);
int resolve_offered(struct task *task, struct list *offered, struct error *err);
/* Whether the box's locks hold exactly these pins. */
bool resolve_is_locked(const struct box *box, const struct list *tasks);
/* Sees to it that the store holds the task's layer, and gives the task its parts. A layer appears
 * there whole or not at all, and never changes. */
int layer_pull(struct task *task, struct error *err);
/* Begins that in a child, which reports no fault: layer_pull finds the layer afterwards, or meets
 * the fault again. Negative if there is no child. */
pid_t layer_begin(struct task *task);
/* Adds to `tasks`, which are pulled, the layers that their packages' scripts give. False, after a
 * warning, if some cannot run. */
bool install_all(struct list *tasks);
/* Whether the first of those layers is made from this one. */
bool install_needs(const struct list *tasks, const struct task *task);
/* Begins to make it in a child, once all that it needs is pulled. Negative if there is no child. */
pid_t install_begin(const struct list *tasks);
/* Sees to it that the store holds that view of `tasks`, whose layers are all there, with the views
 * `pairs` inside. One that `lacks_twins` for want of a download gives way to the next. */
int view_assemble(struct store *store, const struct box *box, const struct list *tasks,
		  const char *view_name, const struct list *pairs, bool lacks_twins,
		  struct error *err);
/* What a lock holds of a box for claimed packages. */
json_t *pinned_describe(const struct box *pair);
/* Pulls those of the box's lock, and adds the names of their views. False if one is missing. */
bool pinned_pull(struct store *store, const struct box *box, struct list *views);
/* Names the layer's `licence` and where its text lies, unless that has been done before. */
void licence_name_once(const struct task *task);

/* Locks: the shipped texts and each layer's files, as JSON. A lock may come from anywhere, so
 * whatever parses has been checked: it names no local file, and none of its names is a path. */
struct lock {
	struct list pins; /* of struct pin */
	json_t *boxes;	  /* see box/shipped.h; NULL in format 1 */
	json_t *pairs;	  /* see pinned.c; NULL if there are none */
	bool is_newer;	  /* it failed to parse only because its format is not ours yet */
};

/* `file` is for messages. */
int lock_parse(const char *file, const char *data, size_t size, struct lock *lock,
	       struct error *err);
/* A file that does not exist is a lock without pins. */
int lock_read(const char *file, struct lock *lock, struct error *err);
const char *lock_format(const struct lock *lock);
int lock_write(const char *file, const struct lock *lock, struct error *err);
