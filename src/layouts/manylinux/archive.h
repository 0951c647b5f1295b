/* Changing the symbols of a static archive. Nothing moves, so its members and sizes stay. */
#pragma once

#include <gelf.h>

#include "unpack/edit.h"

struct symbol_editor {
	/* Optional: returns whether it has changed the symbol. */
	bool (*change)(GElf_Sym *symbol, const char *name, void *context);
	/* Optional: whether the archive's index is to stop offering the name. */
	bool (*is_withdrawn)(const char *name, void *context);
	void *context;
	bool drops_debug_information; /* by telling the linker to leave its sections out */
};

/* Writes the changed archive to `to`, which may be `from`; but then only if something changed.
 * Passes over a file that is no archive. */
int archive_edit(const struct editor *tree, const char *from, const char *to,
		 const struct symbol_editor *editor, struct error *err);
