#include "base/image.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { PAGE = 4096, SPARE = 4 * PAGE };

static void *at_offset(const struct image *image, uint64_t offset, uint64_t size)
{
	return offset <= image->size && size <= image->size - offset ? image->data + offset : NULL;
}

/* Tables are used where they lie, so one at an odd offset counts as missing. */
static void *table_at(const struct image *image, uint64_t offset, uint64_t size)
{
	return offset % sizeof(uint64_t) ? NULL : at_offset(image, offset, size);
}

static const Elf64_Ehdr *header(const struct image *image)
{
	return (const Elf64_Ehdr *)image->data;
}

static Elf64_Phdr *segment(const struct image *image, size_t index)
{
	return index < header(image)->e_phnum
		       ? table_at(image, header(image)->e_phoff + index * sizeof(Elf64_Phdr),
				  sizeof(Elf64_Phdr))
		       : NULL;
}

static const Elf64_Shdr *section(const struct image *image, size_t index)
{
	return index < header(image)->e_shnum
		       ? table_at(image, header(image)->e_shoff + index * sizeof(Elf64_Shdr),
				  sizeof(Elf64_Shdr))
		       : NULL;
}

bool image_open(struct image *image, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	*image = (struct image){0};
	if (fd < 0 || fstat(fd, &status) < 0 || (size_t)status.st_size < sizeof(Elf64_Ehdr))
		return false;
	image->size = (size_t)status.st_size;
	image->room = image->size + SPARE;
	image->data = calloc(1, image->room);
	return image->data && read(fd, image->data, image->size) == status.st_size &&
	       image->data[EI_CLASS] == ELFCLASS64;
}

bool image_over(struct image *image, const void *data, size_t size)
{
	*image = (struct image){.data = (unsigned char *)data, .size = size};
	return size >= sizeof(Elf64_Ehdr) && memcmp(data, ELFMAG, SELFMAG) == 0 &&
	       image->data[EI_CLASS] == ELFCLASS64;
}

bool image_section(const struct image *image, size_t index, struct image_section *found)
{
	const Elf64_Shdr *part = section(image, index);
	const Elf64_Shdr *names = section(image, header(image)->e_shstrndx);

	if (!part || !names)
		return false;

	const char *name = at_offset(image, names->sh_offset + part->sh_name, 1);

	found->name = name && memchr(name, '\0', image->size - (size_t)(name - (char *)image->data))
			      ? name
			      : "?";
	found->data = part->sh_type == SHT_NOBITS
			      ? NULL
			      : at_offset(image, part->sh_offset, part->sh_size);
	found->size = found->data ? part->sh_size : 0;
	return true;
}

void image_close(struct image *image)
{
	free(image->data);
	image->data = NULL;
}

void *image_at(const struct image *image, uint64_t address, size_t size)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = segment(image, i)); i++)
		if (load->p_type == PT_LOAD && address >= load->p_vaddr &&
		    address - load->p_vaddr < load->p_filesz)
			return at_offset(image, load->p_offset + (address - load->p_vaddr), size);
	return NULL;
}

/* The spare bytes after the file are zero, so every string ends. */
char *image_text(const struct image *image, uint64_t address)
{
	return image_at(image, address, 1);
}

const Elf64_Sym *image_symbol(const struct image *image, const char *name)
{
	const Elf64_Shdr *table, *names;

	for (size_t i = 0; (table = section(image, i)); i++) {
		const Elf64_Sym *symbols = table_at(image, table->sh_offset, table->sh_size);

		if (table->sh_type != SHT_DYNSYM || !symbols ||
		    !(names = section(image, table->sh_link)))
			continue;
		for (size_t j = 0; j < table->sh_size / sizeof(*symbols); j++)
			if (equal(at_offset(image, names->sh_offset + symbols[j].st_name, 1), name))
				return &symbols[j];
	}
	return NULL;
}

uint64_t image_find(const struct image *image, const void *bytes, size_t size, uint64_t after)
{
	const Elf64_Phdr *load;

	for (size_t i = 0; (load = segment(image, i)); i++) {
		const char *start = at_offset(image, load->p_offset, load->p_filesz);
		uint64_t skip = after >= load->p_vaddr ? after - load->p_vaddr + 1 : 0;

		if (load->p_type != PT_LOAD || load == image->added || !start ||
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
static Elf64_Phdr *add_segment(struct image *image)
{
	Elf64_Phdr *entry, *note = NULL;
	uint64_t end = 0;

	for (size_t i = 0; (entry = segment(image, i)); i++) {
		if (entry->p_type == PT_LOAD)
			end = page_up(entry->p_vaddr + entry->p_memsz);
		note = entry->p_type == PT_NOTE ? entry : entry->p_type == PT_LOAD ? NULL : note;
	}
	if (!note)
		return NULL;
	image->size = page_up(image->size);
	*note = (Elf64_Phdr){PT_LOAD, PF_R, image->size, end, end, 0, 0, PAGE};
	return note;
}

uint64_t image_add_text(struct image *image, const char *text)
{
	size_t size = strlen(text) + 1;

	if (!image->added)
		image->added = add_segment(image);
	if (!image->added || image->size + size >= image->room)
		return 0;
	memcpy(image->data + image->size, text, size);
	image->size += size;
	image->added->p_memsz = image->added->p_filesz += size;
	return image->added->p_vaddr + image->added->p_filesz - size;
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

size_t image_retarget(struct image *image, uint64_t from, uint64_t to)
{
	const Elf64_Shdr *part;
	size_t count = 0;

	for (size_t i = 0; (part = section(image, i)); i++) {
		void *content = at_offset(image, part->sh_offset, part->sh_size);

		if (content && (part->sh_flags & SHF_EXECINSTR))
			count += retarget_code(content, part, from, to);
		else if (part->sh_type == SHT_RELA &&
			 table_at(image, part->sh_offset, part->sh_size))
			count += retarget_data(content, part->sh_size / sizeof(Elf64_Rela), from,
					       to);
	}
	return count;
}
