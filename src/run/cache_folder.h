/* The cache's folder. Any number of builds may use it at once, and be killed at any point. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "wrappers/protocol/cache.h"

/* Each has its format's version in its name. Nothing else in the folder is ever removed. */
#define CACHE_STEPS "steps-1"
#define CACHE_PIP "pip-1"

const char *cache_slot(const char *cache, const char *key, int slot);
/* Writes an entry into the key's free or oldest slot, and keeps the folder under `most` bytes.
 * Fails like a system call. */
int cache_put(const char *cache, const char *key, const void *entry, size_t size, uint64_t most);
/* For after pip has written there, which counts nothing. */
void cache_count_downloads(const char *cache, uint64_t most);
