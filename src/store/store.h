/* One process's hold on the store. Whatever it makes begins in a staging folder of its own and
 * takes its place by rename, so a kill at any point leaves nothing half-made in use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"
#include "base/memory.h"
#include "box/places.h"

#define STORE_BOXES "boxes"	    /* what each box needed when it was last pulled */
#define STORE_DOWNLOADS "downloads" /* files, by SHA-256 */
#define STORE_GUARDS "guards"	    /* empty files, for flock */
#define STORE_LAYERS "layers"
#define STORE_LOGS "logs"	    /* of layers that were built */
#define STORE_RESOLVED "resolved"   /* each layer's files, as last resolved */
#define STORE_SNAPSHOTS "snapshots" /* the layer that each state of a local folder gave */
#define STORE_STAGING "staging"
#define STORE_TWINS "twins"

struct store {
	bool offline;
	bool check; /* trust nothing that is there already */

	const char *staging; /* NULL until store_begin */
	unsigned scratches;
	void *connections;	 /* libcurl's */
	const char *apt_proxies; /* the host's settings, once they have been asked for */
};

/* Comes before the first write; may be called again. gc waits from here until we exit. */
int store_begin(struct store *store, struct error *err);
void store_end(struct store *store);
/* In place of store_begin: waits until no other process has begun, and keeps new ones waiting.
 * It needs no room on the disk. */
int store_begin_alone(struct error *err);

/* Makes *folder, new and empty, in the staging folder. */
int store_scratch(struct store *store, const char **folder, struct error *err);
/* Returns a descriptor that keeps other processes off `name` until it is closed.
 * If it has to wait, it says so about `what`, unless that is NULL. */
int store_guard(struct store *store, const char *name, const char *what, struct error *err);
/* The time on the store's disk, read off a folder that has just been made there. */
int store_now(const char *folder, struct timespec *now, struct error *err);
/* Dates the files that were written `since` then STORE_EPOCH, so that all stores agree. */
int store_reset_times(const char *folder, const struct timespec *since, struct error *err);
/* Renames a finished folder into place, once its contents are on the disk. */
int store_publish(const char *folder, const char *place, struct error *err);
/* Removes a file or folder, so that it is never seen half-removed under its name. */
int store_discard(const char *path, struct error *err);
/* The names in one of the store's folders, sorted. */
struct list store_names(const char *folder);

/* A name for a sequence of strings. */
const char *store_name_for(const struct list *strings);

#define VIEW_LAYERS "layers" /* a line for each: its id, a space and its name */

const char *view_path(const char *name);
/* The ids of a view's layers, lowest first. */
struct list view_layers(const char *name);
/* The bytes in them. */
uint64_t view_size(const char *name);
/* Returns a descriptor that holds a flock on the view, or fails like flock. */
int view_hold(const char *name, int how);
