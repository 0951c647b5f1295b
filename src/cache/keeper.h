/* The keeper of wrappers/protocol/cache.h, and the two places where it keeps entries. Any number of
 * builds may use one at once, and be killed at any point. */
#pragma once

#include "base/base.h"
#include "wrappers/protocol/cache.h"

/* Each has its format's version in its name. Nothing else in a folder is ever removed. */
#define CACHE_STEPS "steps-1"
#define CACHE_PIP "pip-1"

struct cache {
	const char *folder, *address; /* one of them, or neither without --cache */
	uint64_t size;
	pid_t keeper;
};

/* Carries out a request whose key has been checked. Fails like a system call. */
typedef int keeper_backend(const struct cache *cache, const struct keeper_request *request,
			   int entry);

/* Says on `socket` that it is ready, and ends when the run has let go. */
_Noreturn void keeper_serve(const struct cache *cache, keeper_backend *backend, int socket);

keeper_backend folder_backend;
/* For after pip has written there, which counts nothing. */
void folder_count_downloads(const struct cache *cache);

/* `HELPER REDIS_OPTION ADDRESS` is the keeper, with its socket as standard input. */
#define REDIS_OPTION "--redis"
/* Returns only on failure. */
int redis_serve(const char *address, struct error *err);
