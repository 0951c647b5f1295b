/* What a box needed when it was last pulled. gc keeps that, and `list` shows it. */
#pragma once

#include "store/store.h"

struct record {
	const char *box;       /* a shipped box's name, or a box file's path */
	const char *view_name; /* "" if the box was only ever pulled with --layer or --root */
	struct list layers;    /* their ids */
};

/* `name` is one of the names in STORE_BOXES. */
bool record_read(const char *name, struct record *record);
/* Does nothing if the record is right already. */
int record_write(const struct box *box, const char *view_name, struct error *err);
/* Whether the box is still shipped, or its file still exists. */
bool record_is_live(const struct record *record);
