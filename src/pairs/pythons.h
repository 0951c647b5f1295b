#pragma once

#include "store/store.h"
#include "wrappers/protocol/pairs.h"

/* Serves a claim of PYTHON_DATABASE. */
int python_fetch(struct store *store, const struct claim *claim, struct error *err);
