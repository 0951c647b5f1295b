#include "wrappers/patch/edit.h"

#include "base/base.h"

enum { PAGE = 4096, LEA_SIZE = 7 };

static uint64_t page_up(uint64_t value)
{
	return (value + PAGE - 1) / PAGE * PAGE;
}

/* The table of segments cannot grow, so the new one takes the place of a note's. It has to come
 * after the others that are loaded, and Go's note comes before them. */
static Elf64_Phdr *add_segment(struct elf_file *file)
{
	Elf64_Phdr *entry, *note = NULL, *last = NULL;
	uint64_t end = 0;

	for (size_t i = 0; (entry = elf_file_segment(file, i)); i++) {
		if (entry->p_type == PT_LOAD) {
			end = page_up(entry->p_vaddr + entry->p_memsz);
			last = entry;
		}
		note = entry->p_type == PT_NOTE ? entry : note;
	}
	if (!note)
		return NULL;
	for (; last && note < last; note++)
		note[0] = note[1];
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
	Elf64_Sym *symbol = elf_file_find_symbol(file, old, &names_at);
	uint64_t added = symbol && symbol->st_shndx == SHN_UNDEF ? elf_file_add_text(file, new) : 0;

	if (added)
		symbol->st_name = (uint32_t)(added - names_at);
	return added;
}

/* Whether the code has `lea REGISTER, [rip + DISPLACEMENT]` for that address at this offset. */
static bool takes_address(const unsigned char *code, const Elf64_Shdr *text, size_t at,
			  uint64_t address)
{
	int32_t displacement;

	memcpy(&displacement, code + at + 3, sizeof(displacement));
	return (code[at] & 0xfb) == 0x48 && code[at + 1] == 0x8d && (code[at + 2] & 0xc7) == 0x05 &&
	       text->sh_addr + at + LEA_SIZE + (uint64_t)(int64_t)displacement == address;
}

static size_t retarget_code(unsigned char *code, const Elf64_Shdr *text, uint64_t from, uint64_t to)
{
	size_t count = 0;

	for (size_t i = 0; i + LEA_SIZE <= text->sh_size; i++) {
		int32_t displacement = (int32_t)(to - (text->sh_addr + i + LEA_SIZE));

		if (!takes_address(code, text, i, from))
			continue;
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

	for (size_t i = 0; (part = elf_file_section_header(file, i)); i++) {
		void *content = elf_file_bytes(file, part->sh_offset, part->sh_size);

		if (content && part->sh_type == SHT_PROGBITS && (part->sh_flags & SHF_ALLOC) &&
		    ((const Elf64_Ehdr *)file->data)->e_type == ET_EXEC)
			count += retarget_absolute(content, part, from, to);
		if (content && (part->sh_flags & SHF_EXECINSTR))
			count += retarget_code(content, part, from, to);
		else if (content && part->sh_type == SHT_RELA &&
			 elf_file_table(file, part->sh_offset, part->sh_size))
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

/* Changes the `mov edx, LENGTH` that lies beside each use of that address. */
static bool change_lengths(unsigned char *code, const Elf64_Shdr *text, uint64_t address,
			   size_t old, size_t new)
{
	enum { REACH = 16 };
	const unsigned char move[] = {0xba, (unsigned char)old, 0, 0, 0};

	for (size_t i = REACH; i + LEA_SIZE + REACH <= text->sh_size; i++) {
		if (!takes_address(code, text, i, address))
			continue;

		unsigned char *found =
			memmem(code + i - REACH, 2 * REACH + LEA_SIZE, move, sizeof(move));

		if (!found)
			return false;
		found[1] = (unsigned char)new;
	}
	return true;
}

bool elf_file_replace_measured_text(struct elf_file *file, const char *old, const char *new)
{
	const Elf64_Shdr *part;

	if (strlen(old) > UCHAR_MAX || strlen(new) > UCHAR_MAX ||
	    !elf_file_replace_text(file, old, new))
		return false;

	uint64_t added = file->added->p_vaddr + file->added->p_filesz - strlen(new) - 1;

	for (size_t i = 0; (part = elf_file_section_header(file, i)); i++) {
		void *code = elf_file_bytes(file, part->sh_offset, part->sh_size);

		if (code && (part->sh_flags & SHF_EXECINSTR) &&
		    !change_lengths(code, part, added, strlen(old), strlen(new)))
			return false;
	}
	return true;
}
