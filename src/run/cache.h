/* The runner's part of --cache: the keeper of wrappers/protocol/cache.h. */
#pragma once

#include "cache/keeper.h"
#include "plan/request.h"

/* Without --cache these do nothing. */
int cache_plan(const struct request *request, struct cache *cache, struct plan *plan,
	       struct error *err);
/* Around each run of the plan. */
int cache_begin(struct cache *cache, struct plan *plan, struct error *err);
void cache_finish(const struct cache *cache, const struct plan *plan);
