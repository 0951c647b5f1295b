/* What stands in for mounts where there are no namespaces: a table from the box's paths to the
 * host's. Init writes it, and the interposer resolves each path of each program by it. Nothing here
 * allocates, or sets errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum place_flag {
	PLACE_READ_ONLY = 1,
	PLACE_LISTING = 2, /* for that folder itself, and nothing in it */
	PLACE_FIXED = 4,   /* nothing in it changes during the run */
	PLACE_PROC = 8,
	PLACE_DEVICE = 16, /* it can be written, and its mode and owner stay */
};

/* Texts are offsets in `texts`. The root's path is empty. */
struct place {
	uint32_t guest, host;
	uint16_t guest_length, host_length;
	uint32_t flags;
};

enum { MOST_PLACES = 500, MOST_WATCHED = 16 };

struct path_map {
	int broker; /* a descriptor that each process has; -1 for none */
	bool shares_network;
	uint32_t dispatcher;		/* the host's path */
	uint32_t hostname;		/* 0 for the host's */
	uint32_t watched[MOST_WATCHED]; /* folders of the box, until a 0 */
	uint32_t misses; /* a host folder with a file LETTER NAME for each name sought in vain there
			  */
	uint32_t count, text_size;	  /* with no places, paths are left as they are */
	struct place places[MOST_PLACES]; /* of two for one path, the later counts */
	char texts[1 << 18];
};

struct resolved {
	char host[PATH_MAX]; /* it begins at the same folder as the path, unless it is absolute */
	uint32_t flags;	     /* of its place */
	bool is_missing;     /* false also where that was not looked at */
};

enum follow { FOLLOW_NEVER, FOLLOW_WITH_SLASH, FOLLOW };

/* The program that /proc/self/exe leads to, in the box; "" until the dispatcher knows it. */
extern char own_program[PATH_MAX];

/* Follows the box's links, as the kernel would from `dir`. Returns 0 or a negative errno. */
long paths_resolve(const struct path_map *map, int dir, const char *path, enum follow follow,
		   struct resolved *to);
/* For a path of the box without links. */
const struct place *paths_place_of(const struct path_map *map, const char *guest);
/* Rewrites a host path of PATH_MAX bytes as the box's. NULL if the box does not show it. */
const struct place *paths_to_guest(const struct path_map *map, char *path);
/* Whether it is /proc/self/exe, by any name. */
bool paths_is_own_program(const char *path);
