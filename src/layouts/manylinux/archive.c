#include "layouts/manylinux/manylinux.h"

#include <ar.h>
#include <endian.h>

struct work {
	const struct symbol_editor *editor;
	char *data;
	size_t size;
	bool is_changed;
};

static void store(struct work *work, size_t at, const void *bytes, size_t size)
{
	if (at > work->size || size > work->size - at)
		return;
	memcpy(work->data + at, bytes, size);
	work->is_changed = true;
}

static void store_symbol(struct work *work, Elf *object, size_t at, const GElf_Sym *symbol)
{
	const Elf32_Sym small = {symbol->st_name,
				 (Elf32_Addr)symbol->st_value,
				 (Elf32_Word)symbol->st_size,
				 symbol->st_info,
				 symbol->st_other,
				 symbol->st_shndx};

	if (gelf_getclass(object) == ELFCLASS32)
		store(work, at, &small, sizeof(small));
	else
		store(work, at, symbol, sizeof(*symbol));
}

static void edit_table(struct work *work, Elf *object, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t entry_size = gelf_fsize(object, ELF_T_SYM, 1, EV_CURRENT);
	size_t start = (size_t)elf_getbase(object) + header->sh_offset;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(object, header->sh_link, symbol.st_name);

		if (name && work->editor->change(&symbol, name, work->editor->context))
			store_symbol(work, object, start + (size_t)i * entry_size, &symbol);
	}
}

static void exclude_if_for_debugging(struct work *work, Elf *object, Elf_Scn *section,
				     GElf_Shdr header)
{
	const Elf64_Ehdr *head = elf64_getehdr(object);
	const char *name = head ? elf_strptr(object, head->e_shstrndx, header.sh_name) : NULL;

	if (!name || !after_prefix(name, ".debug_"))
		return;
	header.sh_flags |= SHF_EXCLUDE;
	store(work,
	      (size_t)elf_getbase(object) + head->e_shoff + elf_ndxscn(section) * sizeof(header),
	      &header, sizeof(header));
}

static void edit_members(struct work *work, int fd, Elf *archive)
{
	Elf_Cmd next = ELF_C_READ;
	GElf_Shdr header;

	for (Elf *member; (member = elf_begin(fd, next, archive)); elf_end(member)) {
		for (Elf_Scn *section = NULL; (section = elf_nextscn(member, section));) {
			if (!gelf_getshdr(section, &header))
				continue;
			if (header.sh_type == SHT_SYMTAB && work->editor->change)
				edit_table(work, member, section, &header);
			if (work->editor->drops_debug_information)
				exclude_if_for_debugging(work, member, section, header);
		}
		next = elf_next(member);
	}
}

/* The index is the first member, named "/": a count, that many offsets, and then the names. A name
 * that begins with '?' is one that nothing asks for. */
static void edit_index(struct work *work)
{
	size_t at = SARMAG + sizeof(struct ar_hdr);
	uint32_t count;

	if (work->size < at + sizeof(count) || memcmp(work->data + SARMAG, "/ ", 2) != 0)
		return;
	memcpy(&count, work->data + at, sizeof(count));
	count = be32toh(count);
	at += sizeof(count) * (1 + (size_t)count);
	for (; count && at < work->size && memchr(work->data + at, '\0', work->size - at);
	     count--) {
		char *name = work->data + at;

		at += strlen(name) + 1;
		if (work->editor->is_withdrawn(name, work->editor->context))
			*name = '?';
	}
}

static int write_archive(struct editor tree, const char *path, const struct work *work,
			 const struct stat *old, struct error *err)
{
	tree.keeps_entries = false;
	if (edit_data(&tree, path, work->data, work->size, err) < 0)
		return -1;

	AUTO_CLOSE int fd = inroot_open(tree.root, path, O_RDONLY);

	if (fchmod(fd, old->st_mode & 0777) < 0 ||
	    futimens(fd, (struct timespec[]){old->st_atim, old->st_mtim}) < 0)
		return fail_errno(err, "cannot write %s", path);
	return 0;
}

int archive_edit(const struct editor *tree, const char *from, const char *to,
		 const struct symbol_editor *editor, struct error *err)
{
	AUTO_CLOSE int fd = inroot_open(tree->root, from, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return fail_errno(err, "cannot read %s", from);
	if (!status.st_size)
		return 0;

	struct work work = {editor, .size = (size_t)status.st_size};

	work.data = mmap(NULL, work.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	if (work.data == MAP_FAILED)
		return fail_errno(err, "cannot read %s", from);
	elf_version(EV_CURRENT);

	Elf *archive = elf_begin(fd, ELF_C_READ, NULL);
	int result = 0;

	if (elf_kind(archive) == ELF_K_AR)
		edit_members(&work, fd, archive);
	if (elf_kind(archive) == ELF_K_AR && editor->is_withdrawn)
		edit_index(&work);
	if (work.is_changed || !equal(from, to))
		result = write_archive(*tree, to, &work, &status, err);
	elf_end(archive);
	munmap(work.data, work.size);
	return result;
}
