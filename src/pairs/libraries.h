/* Serving a claim of LIBRARY_DATABASE. */
#pragma once

#include "store/store.h"
#include "wrappers/protocol/pairs.h"

int library_fetch(struct store *store, const struct claim *claim, struct error *err);
