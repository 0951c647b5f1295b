/* Some twins were built with facts about their own machine inside: a cross compiler has other
 * folders than the native one, and bash and make know what they run on. A copy of such a twin
 * is given the foreign program's facts. No instruction's meaning changes, only constant data. */
#pragma once

#include "base/arch.h"
#include "base/elf_file.h"

struct adaptation {
	struct elf_file twin, foreign;
	const struct arch *arch; /* the foreign program's */
	int root;		 /* the target's files */
};

/* False if the twin is not built as expected; it must then not be used. */
typedef bool adapter(struct adaptation *work);

/* NULL if the twin of the program with this file name serves as it is. */
adapter *adapter_for(const char *name);
