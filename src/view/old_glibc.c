/* From 2.38 on, glibc's headers turn strtol and its kin into __isoc23_strtol, which differs only
 * in accepting "0b". The old name is the tail of the new one, so a symbol is renamed by moving
 * the start of its name, and nothing else in the archive changes. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "view/assemble.h"

#define PREFIX "__isoc23_"

/* A symbol's new st_name, which is the first field in both ELF classes. */
struct patch {
	off_t at;
	uint32_t name;
};

static void find_in_table(Elf *object, Elf_Scn *section, const GElf_Shdr *header,
			  struct list *patches)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t entry_size = gelf_fsize(object, ELF_T_SYM, 1, EV_CURRENT);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(object, header->sh_link, symbol.st_name);

		if (symbol.st_shndx != SHN_UNDEF || !name || !after_prefix(name, PREFIX))
			continue;

		struct patch *patch = NEW(struct patch);

		patch->at =
			elf_getbase(object) + (off_t)(header->sh_offset + (size_t)i * entry_size);
		patch->name = symbol.st_name + (uint32_t)strlen(PREFIX);
		list_add(patches, patch);
	}
}

static struct list find_patches(int fd)
{
	Elf *archive = elf_begin(fd, ELF_C_READ, NULL), *member;
	Elf_Cmd next = elf_kind(archive) == ELF_K_AR ? ELF_C_READ : ELF_C_NULL;
	struct list patches = {0};
	GElf_Shdr header;

	while ((member = elf_begin(fd, next, archive))) {
		for (Elf_Scn *section = NULL; (section = elf_nextscn(member, section));)
			if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
				find_in_table(member, section, &header, &patches);
		next = elf_next(member);
		elf_end(member);
	}
	elf_end(archive);
	return patches;
}

/* The file is a hard link to the layer's, which must not change, so a copy takes its place. */
static int patch_copy(const struct tree_entry *entry, int old, const struct list *patches)
{
	const struct timespec times[] = {entry->status.st_atim, entry->status.st_mtim};

	if (unlinkat(entry->dir, entry->name, 0) < 0)
		return -1;

	AUTO_CLOSE int copy =
		openat(entry->dir, entry->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		       entry->status.st_mode & 0777);

	if (copy < 0 || fd_copy(old, copy) < 0)
		return -1;
	LIST_EACH (const struct patch, patch, patches)
		if (pwrite(copy, &patch->name, sizeof(patch->name), patch->at) < 0)
			return -1;
	return futimens(copy, times);
}

static int visit(const struct tree_entry *entry, void *context, struct error *err)
{
	(void)context;
	if (!S_ISREG(entry->status.st_mode) || !has_suffix(entry->name, ".a"))
		return 0;

	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct list patches = fd < 0 ? (struct list){0} : find_patches(fd);

	if (fd < 0 || (patches.count && patch_copy(entry, fd, &patches) < 0))
		return fail_errno(err, "cannot change %s", entry->path);
	return 0;
}

int layout_old_glibc(const struct editor *tree, const struct arch *arch, struct error *err)
{
	(void)arch;
	elf_version(EV_CURRENT);
	return tree_walk(tree->root, ".", visit, NULL, err);
}
