/* What macro_files.c and macro_calls.c share. */
#pragma once

#include <sys/socket.h>

#include "wrappers/shim/shim.h"

#include "wrappers/protocol/macros.h"

enum { NAME_BYTES = 64 };

static inline void need(bool condition)
{
	if (condition)
		return;
	strcpy(shim_message()->report->reason, "a procedural macro needs rustc in its own process");
	shim_hand_to_qemu();
}

/* Loads a library under qemu. `name` is the symbol of its list of macros; this returns the same
 * list, with functions that call there. */
__attribute__((visibility("hidden"))) struct rust_slice macros_load(const char *path,
								    const char *name);
