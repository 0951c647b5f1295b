/* What gcc's driver shares with Clang's, which takes the same options. */
#pragma once

#include "wrappers/job/job.h"

extern const struct syntax driver_syntax, compiler_syntax;

void driver_prepare(struct job *job);
bool driver_asks_processor(const struct job *job);

#define ASKED_PROCESSOR "it is asked about the processor that it runs on"
