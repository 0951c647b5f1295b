/* The runner's part of --cache: the keeper of wrappers/protocol/cache.h. */
#pragma once

#include "plan/request.h"

struct cache {
	const char *folder; /* NULL without the option, and then these do nothing */
	uint64_t size;
	pid_t keeper;
};

int cache_plan(const struct request *request, struct cache *cache, struct plan *plan,
	       struct error *err);
/* Around each run of the plan. */
int cache_begin(struct cache *cache, struct plan *plan, struct error *err);
void cache_finish(const struct cache *cache, const struct plan *plan);
