/* Who called `sandbox`. Its own environment says little of that: it is the command's. */
#pragma once

#include "base/error.h"

/* Under sudo, becomes the user that SUDO_UID and SUDO_GID name, so that files are theirs. */
int caller_become(struct error *err);
/* Sets our own variables so that store_folder() is the caller's store. */
void caller_adopt_store(void);
