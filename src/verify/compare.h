/* How two trees differ, byte for byte. Times do not count. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct difference {
	const char *path;
	const char *kind; /* "content", "mode", "type", "link", "missing" or "extra" */
	/* For content: ELF sections, each after "MEMBER:" in an archive. */
	struct list sections;
};

/* Adds struct difference for `one` against the reference `other`. */
int trees_compare(const char *one, const char *other, struct list *differences, struct error *err);
