#include "base/elf_file.h"

#include "base/base.h"

enum { SPARE = 4 * 4096 };

void *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->data + offset : NULL;
}

void *elf_file_table(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset % sizeof(uint64_t) ? NULL : elf_file_bytes(file, offset, size);
}

static const Elf64_Ehdr *header(const struct elf_file *file)
{
	return (const Elf64_Ehdr *)file->data;
}

Elf64_Phdr *elf_file_segment(const struct elf_file *file, size_t index)
{
	return index < header(file)->e_phnum
		       ? elf_file_table(file, header(file)->e_phoff + index * sizeof(Elf64_Phdr),
					sizeof(Elf64_Phdr))
		       : NULL;
}

const Elf64_Shdr *elf_file_section_header(const struct elf_file *file, size_t index)
{
	return index < header(file)->e_shnum
		       ? elf_file_table(file, header(file)->e_shoff + index * sizeof(Elf64_Shdr),
					sizeof(Elf64_Shdr))
		       : NULL;
}

/* The file lies over the start of a longer mapping of zeros. */
static void map_with_room(struct elf_file *file, int fd, size_t size)
{
	void *data = mmap(NULL, size + SPARE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (data == MAP_FAILED)
		return;
	*file = (struct elf_file){.data = data, .size = size, .room = size + SPARE};
	if (mmap(data, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED)
		elf_file_close(file);
}

bool elf_file_map(struct elf_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	*file = (struct elf_file){0};
	if (fd < 0)
		return false;
	if (fstat(fd, &status) == 0)
		map_with_room(file, fd, (size_t)status.st_size);
	close(fd);
	return file->data;
}

static bool is_elf64(const struct elf_file *file)
{
	return file->size >= sizeof(Elf64_Ehdr) && memcmp(file->data, ELFMAG, SELFMAG) == 0 &&
	       file->data[EI_CLASS] == ELFCLASS64;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	return elf_file_map(file, path) && is_elf64(file) &&
	       mprotect(file->data, file->room, PROT_READ | PROT_WRITE) == 0;
}

bool elf_file_over(struct elf_file *file, const void *data, size_t size)
{
	*file = (struct elf_file){.data = (unsigned char *)data, .size = size};
	return is_elf64(file);
}

void elf_file_close(struct elf_file *file)
{
	if (file->room)
		munmap(file->data, file->room);
	*file = (struct elf_file){0};
}

bool elf_file_section(const struct elf_file *file, size_t index, struct elf_file_section *found)
{
	const Elf64_Shdr *part = elf_file_section_header(file, index);
	const Elf64_Shdr *names = elf_file_section_header(file, header(file)->e_shstrndx);

	if (!part || !names)
		return false;

	const char *name = elf_file_bytes(file, names->sh_offset + part->sh_name, 1);

	found->name = name && memchr(name, '\0', file->size - (size_t)(name - (char *)file->data))
			      ? name
			      : "?";
	found->data = part->sh_type == SHT_NOBITS
			      ? NULL
			      : elf_file_bytes(file, part->sh_offset, part->sh_size);
	found->size = found->data ? part->sh_size : 0;
	found->address = part->sh_addr;
	return true;
}

struct elf_file_section elf_file_section_named(const struct elf_file *file, const char *name)
{
	struct elf_file_section part;

	if (is_elf64(file))
		for (size_t i = 0; elf_file_section(file, i, &part); i++)
			if (equal(part.name, name))
				return part;
	return (struct elf_file_section){0};
}

struct elf_symbols elf_file_symbols(const struct elf_file *file, const char *table)
{
	struct elf_file_section entries = elf_file_section_named(file, table);
	struct elf_file_section names =
		elf_file_section_named(file, equal(table, ".dynsym") ? ".dynstr" : ".strtab");
	const Elf64_Sym *first = entries.data;

	if (!entries.size || !names.size || ((const char *)names.data)[names.size - 1])
		return (struct elf_symbols){0};
	return (struct elf_symbols){first, first + entries.size / sizeof(*first), names.data,
				    names.size};
}

const Elf64_Sym *elf_symbols_next_function(struct elf_symbols *symbols, const char **name)
{
	while (symbols->next != symbols->end) {
		const Elf64_Sym *symbol = symbols->next++;

		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_name < symbols->names_size) {
			*name = symbols->names + symbol->st_name;
			return symbol;
		}
	}
	return NULL;
}

const Elf64_Sym *elf_file_function(const struct elf_file *file, const char *table, const char *name)
{
	struct elf_symbols symbols = elf_file_symbols(file, table);
	const char *each;

	for (const Elf64_Sym *symbol; (symbol = elf_symbols_next_function(&symbols, &each));)
		if (equal(each, name))
			return symbol;
	return NULL;
}

void *elf_file_at(const struct elf_file *file, uint64_t address, size_t size)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = elf_file_segment(file, i)); i++)
		if (load->p_type == PT_LOAD && address >= load->p_vaddr &&
		    address - load->p_vaddr < load->p_filesz)
			return elf_file_bytes(file, load->p_offset + (address - load->p_vaddr),
					      size);
	return NULL;
}

/* The spare bytes after the file are zero, so every string ends. */
char *elf_file_text(const struct elf_file *file, uint64_t address)
{
	return elf_file_at(file, address, 1);
}

Elf64_Sym *elf_file_find_symbol(const struct elf_file *file, const char *name, uint64_t *names_at)
{
	const Elf64_Shdr *table, *names;

	for (size_t i = 0; (table = elf_file_section_header(file, i)); i++) {
		Elf64_Sym *symbols = elf_file_table(file, table->sh_offset, table->sh_size);

		if (table->sh_type != SHT_DYNSYM || !symbols ||
		    !(names = elf_file_section_header(file, table->sh_link)))
			continue;
		*names_at = names->sh_addr;
		for (size_t j = 0; j < table->sh_size / sizeof(*symbols); j++)
			if (equal(elf_file_bytes(file, names->sh_offset + symbols[j].st_name, 1),
				  name))
				return &symbols[j];
	}
	return NULL;
}

const Elf64_Sym *elf_file_symbol(const struct elf_file *file, const char *name)
{
	uint64_t names_at;

	return elf_file_find_symbol(file, name, &names_at);
}

uint64_t elf_file_find(const struct elf_file *file, const void *bytes, size_t size, uint64_t after)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = elf_file_segment(file, i)); i++) {
		const char *start = elf_file_bytes(file, load->p_offset, load->p_filesz);
		uint64_t skip = after >= load->p_vaddr ? after - load->p_vaddr + 1 : 0;

		if (load->p_type != PT_LOAD || load == file->added || !start ||
		    skip >= load->p_filesz)
			continue;

		const char *found = memmem(start + skip, load->p_filesz - skip, bytes, size);

		if (found)
			return load->p_vaddr + (uint64_t)(found - start);
	}
	return 0;
}
