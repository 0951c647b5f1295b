#pragma once

#include <stdbool.h>

/* Whether the kernel has Landlock, but one that no build could work under. */
bool landlock_is_too_old(void);
