/* What an unpacked root is, read from its files. */
#pragma once

#include "base/arch.h"
#include "base/error.h"

struct root_facts {
	const struct arch *arch;
	const char *libc; /* "glibc", "musl", or "none" if its programs are static */
};

int root_examine(const char *folder, struct root_facts *facts, struct error *err);
