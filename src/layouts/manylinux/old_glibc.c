/* From 2.38 on, glibc's headers turn strtol and its kin into __isoc23_strtol, which differs only
 * in accepting "0b". The old name is the tail of the new one, so a symbol is renamed by moving
 * the start of its name, and nothing else in the archive changes. */
#include "layouts/manylinux/manylinux.h"

#define PREFIX "__isoc23_"

static bool shorten(GElf_Sym *symbol, const char *name, void *context)
{
	(void)context;
	if (symbol->st_shndx != SHN_UNDEF || !after_prefix(name, PREFIX))
		return false;
	symbol->st_name += (uint32_t)strlen(PREFIX);
	return true;
}

static int visit(const struct tree_entry *entry, void *tree, struct error *err)
{
	if (!S_ISREG(entry->status.st_mode) || !has_suffix(entry->name, ".a"))
		return 0;
	return archive_edit(tree, entry->path, entry->path,
			    &(struct symbol_editor){.change = shorten}, err);
}

int layout_old_glibc(const struct editor *tree, const struct arch *arch, struct error *err)
{
	(void)arch;
	return tree_walk(tree->root, ".", visit, (void *)tree, err);
}
