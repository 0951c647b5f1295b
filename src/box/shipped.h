/* The texts of the shipped boxes, and of the fragments with/NAME. A lock holds each that its box
 * was made from, so that what is shipped can change under it. */
#pragma once

#include "base/json.h"
#include "box/box.h"

struct shipped_text {
	const char *name, *file; /* `file` is for messages */
	const char *data;	 /* NULL if there is none of that name */
	bool is_from_lock;	 /* and differs from what is installed, so it is not trusted */
};

struct shipped {
	const char *lock;
	const json_t *locked; /* a lock's "boxes", or NULL */
	json_int_t edition;   /* of a lock of format 1; else 0 */
	bool lacks_box;	      /* the box file now inherits from one that the lock does not know */
	struct list used;     /* of struct shipped_text, for the next lock */
};

/* With a `lock` that is NULL, missing or damaged, the texts are those that are installed. */
struct shipped *shipped_open(const char *lock);
/* NULL if there is no such box. */
const struct shipped_text *shipped_box(struct shipped *shipped, const char *name);
const struct shipped_text *shipped_fragment(struct shipped *shipped, const char *name,
					    bool is_for_lock);
/* The lock's catalogue of twins, if it has one, and else the installed one. */
const struct shipped_text *shipped_catalogue(const struct shipped *shipped);
bool shipped_locks_catalogue(const struct shipped *shipped);
/* Like boxfile_parse, for `data` that was made from that text. */
int shipped_parse(const struct shipped_text *text, const char *data, struct box *box,
		  struct error *err);
/* A lock's "boxes", for what was used. */
json_t *shipped_describe(const struct shipped *shipped);

/* A member of a lock's top object, or NULL. Every run asks, so the pins are not parsed. */
json_t *lock_member(const char *data, size_t size, const char *name);
/* Whether such a box is installed, even if box_shipped_names does not list it. */
bool box_is_shipped(const char *name);
