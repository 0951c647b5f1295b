/* The parts of `layout = manylinux_2_28`. Each leaves alone a tree that lacks what it is about. */
#pragma once

#include <gelf.h>

#include "base/arch.h"
#include "unpack/edit.h"

/* For gcc's own library folder: new C++ then links to what needs only the policy's libraries. */
int manylinux_libraries(const struct editor *tree, struct error *err);
/* For a conda prefix: its Python builds extensions that know nothing of the prefix. */
int manylinux_python(const struct editor *tree, struct error *err);
/* Static archives that were built against glibc 2.38 or later, made to link with an older one. */
int layout_old_glibc(const struct editor *tree, const struct arch *arch, struct error *err);

/* Changing the symbols of a static archive. Nothing moves, so its members and sizes stay. */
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
