/* One of an image's layers on top of those before it: what it deletes, then what it adds. */
#pragma once

#include "unpack/unpack.h"

int whiteout_unpack(struct unpacker *unpacker, const struct pinned_file *blob, struct error *err);
