/* From 2.38 on, glibc's headers turn strtol and its kin into __isoc23_strtol, which differs only
 * in accepting "0b". The old name is the tail of the new one, so a symbol is renamed by moving
 * the start of its name, and nothing else in the archive changes. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/tree.h"
#include "cuda/layouts.h"

#define PREFIX "__isoc23_"

static int rename_in_table(int fd, Elf *object, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t entry_size = gelf_fsize(object, ELF_T_SYM, 1, EV_CURRENT);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(object, header->sh_link, symbol.st_name);

		if (symbol.st_shndx != SHN_UNDEF || !name || !after_prefix(name, PREFIX))
			continue;

		/* st_name is the first field in both ELF classes. */
		uint32_t start = symbol.st_name + (uint32_t)strlen(PREFIX);
		off_t at =
			elf_getbase(object) + (off_t)(header->sh_offset + (size_t)i * entry_size);

		if (pwrite(fd, &start, sizeof(start), at) < 0)
			return -1;
	}
	return 0;
}

static int rename_in_object(int fd, Elf *object)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB &&
		    rename_in_table(fd, object, section, &header) < 0)
			return -1;
	return 0;
}

static int rename_in_archive(int fd)
{
	Elf *archive = elf_begin(fd, ELF_C_READ, NULL), *member;
	Elf_Cmd next = elf_kind(archive) == ELF_K_AR ? ELF_C_READ : ELF_C_NULL;
	int result = 0;

	while (result == 0 && (member = elf_begin(fd, next, archive))) {
		result = rename_in_object(fd, member);
		next = elf_next(member);
		elf_end(member);
	}
	elf_end(archive);
	return result;
}

static int visit(const struct tree_entry *entry, void *context, struct error *err)
{
	(void)context;
	if (!S_ISREG(entry->status.st_mode) || !has_suffix(entry->name, ".a"))
		return 0;
	fchmodat(entry->dir, entry->name, S_IRUSR | S_IWUSR, 0);

	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	const struct timespec times[] = {entry->status.st_atim, entry->status.st_mtim};

	if (fd < 0 || rename_in_archive(fd) < 0 || fchmod(fd, entry->status.st_mode & 0777) < 0 ||
	    futimens(fd, times) < 0)
		return fail_errno(err, "cannot change %s", entry->path);
	return 0;
}

int layout_old_glibc(int root, const struct arch *arch, struct error *err)
{
	(void)arch;
	elf_version(EV_CURRENT);
	return tree_walk(root, ".", visit, NULL, err);
}
