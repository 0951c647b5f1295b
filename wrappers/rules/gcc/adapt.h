/* Making a native compiler of Debian's cross compiler. */
#pragma once

#include "wrappers/rules/family.h"

#define CROSS_FOLDER "/gcc-cross/"
#define NATIVE_FOLDER "/gcc/"

bool gcc_adapt_driver(struct adaptation *work);
bool gcc_adapt_include_folders(struct adaptation *work);
/* As its banner shows it, or "". */
const char *gcc_checksum(const struct elf_file *compiler);
