/* No build can reach the entries of --cache. Three parts of crossbox stand between:
 *
 * - The server (dispatch/step_server.c) runs in the box from before the command, where no other
 *   process may trace it. The dispatcher asks it for each step, and it runs the twin itself.
 * - The cacher (cache/cacher) is loaded by the server, and makes and replays entries.
 * - The keeper (src/cache) runs outside the box, and alone has the cache. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* `dispatch STEPS_OPTION LISTENER KEEPER`. It closes its standard output once it is ready. */
#define STEPS_OPTION "--steps"
#define RUN_STEPS "steps" /* the listener, in the run folder */

/* With the standard streams, and a file that has the working folder, the program, the variables, an
 * empty string and the arguments, each ended by a NUL. The answer is the step's wait status.
 * Without one, the dispatcher runs the step. */
struct step_request {
	struct surroundings {
		uid_t user;
		gid_t group;
		uint64_t root_device, root_inode, mounts;
	} surroundings;
	mode_t mask;
	int niceness;
	struct rlimit limits[RLIMIT_AS + 1];
};

/* The cacher's exit statuses. */
enum { CACHER_DONE, CACHER_DECLINED, CACHER_CANNOT_WRITE };

/* One key may have results for several states of its headers. */
enum { CACHE_SLOTS = 8 };

enum keeper_verb {
	KEEPER_GET,  /* the first entry from that slot on; answered with its slot */
	KEEPER_USED, /* that one was a hit */
	KEEPER_DROP, /* that one is damaged */
	KEEPER_PUT,
};

/* With a pipe for the answer, an int that is negative for an errno, and a file for the entry. */
struct keeper_request {
	enum keeper_verb verb;
	int slot;
	char key[65];
};
