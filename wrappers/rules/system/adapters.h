/* The adapters of the shells and build tools. */
#pragma once

#include "wrappers/rules/family.h"

bool system_adapt_bash(struct adaptation *work);
bool system_adapt_dash(struct adaptation *work);
bool system_adapt_make(struct adaptation *work);
bool system_adapt_cmake(struct adaptation *work);
bool system_adapt_diff(struct adaptation *work);
bool system_adapt_sort(struct adaptation *work);
