#include "base/elf_file.h"
#include "base/base.h"

enum { PAGE = 4096, SPARE = 4 * PAGE };

static void *at_offset(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->data + offset : NULL;
}

/* Tables are used where they lie, so one at an odd offset counts as missing. */
static void *table_at(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return offset % sizeof(uint64_t) ? NULL : at_offset(file, offset, size);
}

static const Elf64_Ehdr *header(const struct elf_file *file)
{
	return (const Elf64_Ehdr *)file->data;
}

static Elf64_Phdr *segment(const struct elf_file *file, size_t index)
{
	return index < header(file)->e_phnum
		       ? table_at(file, header(file)->e_phoff + index * sizeof(Elf64_Phdr),
				  sizeof(Elf64_Phdr))
		       : NULL;
}

static const Elf64_Shdr *section(const struct elf_file *file, size_t index)
{
	return index < header(file)->e_shnum
		       ? table_at(file, header(file)->e_shoff + index * sizeof(Elf64_Shdr),
				  sizeof(Elf64_Shdr))
		       : NULL;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	*file = (struct elf_file){0};
	if (fd < 0 || fstat(fd, &status) < 0 || (size_t)status.st_size < sizeof(Elf64_Ehdr))
		return false;
	file->size = (size_t)status.st_size;
	file->room = file->size + SPARE;
	file->data = calloc(1, file->room);
	return file->data && read(fd, file->data, file->size) == status.st_size &&
	       file->data[EI_CLASS] == ELFCLASS64;
}

bool elf_file_over(struct elf_file *file, const void *data, size_t size)
{
	*file = (struct elf_file){.data = (unsigned char *)data, .size = size};
	return size >= sizeof(Elf64_Ehdr) && memcmp(data, ELFMAG, SELFMAG) == 0 &&
	       file->data[EI_CLASS] == ELFCLASS64;
}

bool elf_file_section(const struct elf_file *file, size_t index, struct elf_file_section *found)
{
	const Elf64_Shdr *part = section(file, index);
	const Elf64_Shdr *names = section(file, header(file)->e_shstrndx);

	if (!part || !names)
		return false;

	const char *name = at_offset(file, names->sh_offset + part->sh_name, 1);

	found->name = name && memchr(name, '\0', file->size - (size_t)(name - (char *)file->data))
			      ? name
			      : "?";
	found->data = part->sh_type == SHT_NOBITS ? NULL
						  : at_offset(file, part->sh_offset, part->sh_size);
	found->size = found->data ? part->sh_size : 0;
	return true;
}

void elf_file_close(struct elf_file *file)
{
	free(file->data);
	file->data = NULL;
}

void *elf_file_at(const struct elf_file *file, uint64_t address, size_t size)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = segment(file, i)); i++)
		if (load->p_type == PT_LOAD && address >= load->p_vaddr &&
		    address - load->p_vaddr < load->p_filesz)
			return at_offset(file, load->p_offset + (address - load->p_vaddr), size);
	return NULL;
}

/* The spare bytes after the file are zero, so every string ends. */
char *elf_file_text(const struct elf_file *file, uint64_t address)
{
	return elf_file_at(file, address, 1);
}

/* `names_at` gets the address that the symbol's name counts from. */
static Elf64_Sym *find_symbol(const struct elf_file *file, const char *name, uint64_t *names_at)
{
	const Elf64_Shdr *table, *names;

	for (size_t i = 0; (table = section(file, i)); i++) {
		Elf64_Sym *symbols = table_at(file, table->sh_offset, table->sh_size);

		if (table->sh_type != SHT_DYNSYM || !symbols ||
		    !(names = section(file, table->sh_link)))
			continue;
		*names_at = names->sh_addr;
		for (size_t j = 0; j < table->sh_size / sizeof(*symbols); j++)
			if (equal(at_offset(file, names->sh_offset + symbols[j].st_name, 1), name))
				return &symbols[j];
	}
	return NULL;
}

const Elf64_Sym *elf_file_symbol(const struct elf_file *file, const char *name)
{
	uint64_t names_at;

	return find_symbol(file, name, &names_at);
}

static struct elf_file_range range_at(const struct elf_file *file, uint64_t address, size_t size)
{
	unsigned char *data = elf_file_at(file, address, size);

	return (struct elf_file_range){data, address, data ? size : 0};
}

static struct elf_file_range first_segment(const struct elf_file *file, uint32_t type,
					   uint32_t flags)
{
	const Elf64_Phdr *entry;

	for (size_t i = 0; (entry = segment(file, i)); i++)
		if (entry->p_type == type && (entry->p_flags & flags) == flags)
			return range_at(file, entry->p_vaddr, entry->p_filesz);
	return (struct elf_file_range){0};
}

struct elf_file_range elf_file_code(const struct elf_file *file)
{
	return first_segment(file, PT_LOAD, PF_X);
}

static uint64_t signed_word_at(const struct elf_file *file, uint64_t address)
{
	const void *bytes = elf_file_at(file, address, sizeof(int32_t));
	int32_t word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return (uint64_t)word;
}

/* .eh_frame_hdr has a row for each function: where it starts and where its description lies, both
 * counted from the header. The description's fourth word is the function's size. */
struct elf_file_range elf_file_function(const struct elf_file *file, uint64_t address)
{
	static const unsigned char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
	enum { HEADER = 12, ROW = 8, WORD = 4 };
	struct elf_file_range index = first_segment(file, PT_GNU_EH_FRAME, 0);

	if (index.size < HEADER || memcmp(index.data, usual_encodings, WORD) != 0)
		return (struct elf_file_range){0};
	for (size_t row = HEADER; row + ROW <= index.size; row += ROW) {
		uint64_t start = index.address + signed_word_at(file, index.address + row);
		uint64_t description =
			index.address + signed_word_at(file, index.address + row + WORD);
		uint64_t size = signed_word_at(file, description + 3 * WORD);

		if (address >= start && address - start < size)
			return range_at(file, start, size);
	}
	return (struct elf_file_range){0};
}

uint64_t elf_file_find(const struct elf_file *file, const void *bytes, size_t size, uint64_t after)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = segment(file, i)); i++) {
		const char *start = at_offset(file, load->p_offset, load->p_filesz);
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

static uint64_t page_up(uint64_t value)
{
	return (value + PAGE - 1) / PAGE * PAGE;
}

/* The table of segments cannot grow, so the new one takes the place of a note's. */
static Elf64_Phdr *add_segment(struct elf_file *file)
{
	Elf64_Phdr *entry, *note = NULL;
	uint64_t end = 0;

	for (size_t i = 0; (entry = segment(file, i)); i++) {
		if (entry->p_type == PT_LOAD)
			end = page_up(entry->p_vaddr + entry->p_memsz);
		note = entry->p_type == PT_NOTE ? entry : entry->p_type == PT_LOAD ? NULL : note;
	}
	if (!note)
		return NULL;
	file->size = page_up(file->size);
	*note = (Elf64_Phdr){PT_LOAD, PF_R, file->size, end, end, 0, 0, PAGE};
	return note;
}

static uint64_t append(struct elf_file *file, const void *bytes, size_t size, uint32_t flags)
{
	if (!file->added)
		file->added = add_segment(file);
	if (!file->added || file->size + size >= file->room)
		return 0;
	memcpy(file->data + file->size, bytes, size);
	file->added->p_flags |= flags;
	file->size += size;
	file->added->p_memsz = file->added->p_filesz += size;
	return file->added->p_vaddr + file->added->p_filesz - size;
}

uint64_t elf_file_add_text(struct elf_file *file, const char *text)
{
	return append(file, text, strlen(text) + 1, PF_R);
}

uint64_t elf_file_add_code(struct elf_file *file, const void *code, size_t size)
{
	return append(file, code, size, PF_X);
}

/* The loader takes a name at any distance from the table of names, so the table need not grow. */
bool elf_file_rename_import(struct elf_file *file, const char *old, const char *new)
{
	uint64_t names_at = 0;
	Elf64_Sym *symbol = find_symbol(file, old, &names_at);
	uint64_t added = symbol && symbol->st_shndx == SHN_UNDEF ? elf_file_add_text(file, new) : 0;

	if (added)
		symbol->st_name = (uint32_t)(added - names_at);
	return added;
}

/* lea REGISTER, [rip + DISPLACEMENT] */
static size_t retarget_code(unsigned char *code, const Elf64_Shdr *text, uint64_t from, uint64_t to)
{
	size_t count = 0;

	for (size_t i = 0; i + 7 <= text->sh_size; i++) {
		uint64_t next = text->sh_addr + i + 7;
		int32_t displacement;

		memcpy(&displacement, code + i + 3, sizeof(displacement));
		if ((code[i] & 0xfb) != 0x48 || code[i + 1] != 0x8d ||
		    (code[i + 2] & 0xc7) != 0x05 || next + (uint64_t)(int64_t)displacement != from)
			continue;
		displacement = (int32_t)(to - next);
		memcpy(code + i + 3, &displacement, sizeof(displacement));
		count++;
	}
	return count;
}

static size_t retarget_data(Elf64_Rela *relocations, size_t total, uint64_t from, uint64_t to)
{
	size_t count = 0;

	for (size_t i = 0; i < total; i++) {
		if (ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_RELATIVE &&
		    (uint64_t)relocations[i].r_addend == from) {
			relocations[i].r_addend = (int64_t)to;
			count++;
		}
	}
	return count;
}

/* Where a program is not position-independent: mov REGISTER, ADDRESS, or a whole word of data. */
static size_t retarget_absolute(unsigned char *content, const Elf64_Shdr *part, uint64_t from,
				uint64_t to)
{
	enum { MOV_IMMEDIATE = 0xb8 };
	bool is_code = part->sh_flags & SHF_EXECINSTR;
	size_t width = is_code ? sizeof(uint32_t) : sizeof(uint64_t), count = 0;

	for (size_t i = is_code; to <= INT32_MAX && i + width <= part->sh_size;
	     i += is_code ? 1 : width) {
		if ((!is_code || (content[i - 1] & ~7) == MOV_IMMEDIATE) &&
		    memcmp(content + i, &from, width) == 0) {
			memcpy(content + i, &to, width);
			count++;
		}
	}
	return count;
}

static size_t retarget(struct elf_file *file, uint64_t from, uint64_t to)
{
	const Elf64_Shdr *part;
	size_t count = 0;

	for (size_t i = 0; (part = section(file, i)); i++) {
		void *content = at_offset(file, part->sh_offset, part->sh_size);

		if (content && part->sh_type == SHT_PROGBITS && (part->sh_flags & SHF_ALLOC) &&
		    ((const Elf64_Ehdr *)file->data)->e_type == ET_EXEC)
			count += retarget_absolute(content, part, from, to);
		if (content && (part->sh_flags & SHF_EXECINSTR))
			count += retarget_code(content, part, from, to);
		else if (part->sh_type == SHT_RELA &&
			 table_at(file, part->sh_offset, part->sh_size))
			count += retarget_data(content, part->sh_size / sizeof(Elf64_Rela), from,
					       to);
	}
	return count;
}

bool elf_file_replace_text(struct elf_file *file, const char *old, const char *new)
{
	uint64_t address = 0, added = elf_file_add_text(file, new);
	size_t references = 0;

	while (added && (address = elf_file_find(file, old, strlen(old) + 1, address)))
		references += retarget(file, address, added);
	return references > 0;
}
