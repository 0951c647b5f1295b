/* The options that every verb which runs a command takes, into a struct request. */
#pragma once

#include "cli/options.h"

extern const struct option_row run_options[];
