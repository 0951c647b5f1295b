/* A layer's record of where its programs and libraries came from. */
#pragma once

#include "unpack/unpack.h"

int origins_write(const struct unpacker *unpacker, struct error *err);
/* Fills `origins` with struct origin. */
int origins_read(const struct task *task, struct list *origins, struct error *err);
