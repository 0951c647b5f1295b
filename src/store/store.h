/* One process's hold on the store. Whatever it makes begins in a staging folder of its own and
 * takes its place by rename, so a kill at any point leaves nothing half-made in use. */
#pragma once

#include <time.h>

#include "box/places.h"

#define STORE_BOXES "boxes"	    /* what each box needed when it was last pulled */
#define STORE_DOWNLOADS "downloads" /* files, by SHA-256 */
#define STORE_GUARDS "guards"	    /* empty files, for flock */
#define STORE_LAYERS "layers"
#define STORE_LOGS "logs"	    /* of layers that were built */
#define STORE_PAIRS "pairs"	    /* twins for what no box file names */
#define STORE_RESOLVED "resolved"   /* each layer's files, as last resolved */
#define STORE_SNAPSHOTS "snapshots" /* the layer that each state of a local folder gave */
#define STORE_STAGING "staging"
#define STORE_TWINS "twins"

struct store {
	bool offline;
	bool check;	    /* trust nothing that is there already */
	bool is_for_claims; /* the boxes are ours, so the user hears less of them */
	bool trusts_names;  /* a pin serves the layer of its name, whatever its settings are */
	bool has_new_lock;  /* the last box file has been pinned anew */
	const char *lack;   /* why the last twins could not be had */

	const char *staging; /* NULL until store_begin */
	unsigned scratches;
	void *connections;   /* libcurl's */
	struct list answers; /* of client_ask */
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

#define VIEW_LAYERS "layers" /* a line for each part: its id, a space and its layer's name */
#define VIEW_LACKS_TWINS "lacks-twins" /* an empty file, if their download has failed */

const char *view_path(const char *name);
/* The ids of a view's layers, lowest first: all, or those of the layer of that name. */
struct list view_layers(const char *name, const char *layer);
/* The bytes in them. */
uint64_t view_size(const char *name);

/* Returns a descriptor with a flock on the view, which all nodes of a shared store see. */
int view_hold(const char *name, int how);

/* In STORE_PAIRS, beside a folder for each build of crossbox: */
#define PAIRS_BOXES "boxes"	/* a box file and its lock for each set of claimed packages */
#define PAIRS_RECORDS "records" /* which of those have served each claim */
#define PAIRS_WISHES "wishes"	/* the claim_line of each compiler whose twin could be built */
#define PAIRS_KEYS "keys"	/* of vendors' repositories */
/* In that of a build, beside what wrappers/protocol/pairs.h names: what has been looked through. */
#define PAIRS_SURVEYS "surveys"

/* `crossbox-fetch PAIRS_OPTION HOW` is the helper of a run. HOW may hold these two words. */
#define PAIRS_OPTION "--pairs"
#define PAIRS_OFFLINE "offline"
#define PAIRS_BUILD "build"

/* This build's. */
const char *pairs_folder(void);
/* Like view_hold. Makes the folder if need be. */
int pairs_hold(const char *folder, int how);
/* Writes a file whose time lies that far ahead. Fails like a system call. */
int pairs_mark(const char *path, const char *text, int seconds);

/* What a finished tree holds, so that damage can be found later. */

/* Names in a sealed folder that begin so are notes about it, and no part of it. */
#define NOTE_PREFIX "note-"
/* In a layer of conda packages, with a package's name after it: a hash of its recipe. */
#define RECIPE_NOTE NOTE_PREFIX "recipe-"

struct seal {
	const char *digest; /* of names, kinds, executable bits, links and contents */
	const char *times;  /* a digest of the files' times, which a copy may lose */
	uint64_t bytes;
};

/* Measures the folder and keeps the result in it. */
int seal_write(const char *folder, struct seal *seal, struct error *err);
/* All but `times`. False if the folder has no seal. */
bool seal_read(const char *folder, struct seal *seal);
/* Gives each file and folder the permissions that it was stored with, as far as its executable bit
 * tells. A build without namespaces can change them. Returns how many it has changed. */
int seal_restore_modes(const char *folder, struct error *err);
/* Of what the folder holds now; NULL if it cannot be read. */
const char *seal_digest(const char *folder);

/* What a box needed when it was last pulled. gc keeps that, and `list` shows it. */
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

/* Trimming the store. It waits for pulls, and leaves what a run is using. */

/* Bytes on the disk. */
struct gc_sizes {
	uint64_t before, after;
};

struct gc_request {
	bool all;      /* keep not even what each box needed at its last pull */
	bool is_alone; /* no other node uses the store, so locks that are local will do */
};

int gc_run(const struct gc_request *request, struct gc_sizes *sizes, struct error *err);
/* The option with which the mount that holds `path` keeps locks to this node, or NULL. `table` is a
 * file like /proc/self/mounts. */
const char *local_locks_option(const char *table, const char *path);
