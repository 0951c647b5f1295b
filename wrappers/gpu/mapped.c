#include "wrappers/gpu/mapped.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "wrappers/protocol/tools.h"

enum { HASHED_BYTES = 1 << 20 };

bool mapped_open(struct mapped *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	void *data = MAP_FAILED;

	if (fd < 0)
		return false;
	if (fstat(fd, &status) == 0)
		data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (data != MAP_FAILED)
		*file = (struct mapped){data, (size_t)status.st_size};
	return data != MAP_FAILED;
}

void mapped_close(struct mapped *file)
{
	if (file->data)
		munmap((void *)file->data, file->size);
	*file = (struct mapped){0};
}

static struct elf_file_section section_named(struct mapped file, const char *name)
{
	struct elf_file_section part;
	struct elf_file elf;

	if (file.data && elf_file_over(&elf, file.data, file.size))
		for (size_t i = 0; elf_file_section(&elf, i, &part); i++)
			if (part.name && strcmp(part.name, name) == 0)
				return part;
	return (struct elf_file_section){0};
}

struct symbols mapped_symbols(struct mapped file, const char *table)
{
	struct elf_file_section entries = section_named(file, table);
	struct elf_file_section names =
		section_named(file, strcmp(table, ".dynsym") == 0 ? ".dynstr" : ".strtab");
	const Elf64_Sym *first = entries.data;

	if (!entries.size || !names.size || ((const char *)names.data)[names.size - 1])
		return (struct symbols){0};
	return (struct symbols){first, first + entries.size / sizeof(*first), names.data,
				names.size};
}

const Elf64_Sym *symbols_next_function(struct symbols *symbols, const char **name)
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

uint64_t mapped_identity(struct mapped file)
{
	struct elf_file_section code = section_named(file, ".text");

	if (!code.size)
		return 0;
	return hash_of(code.data, code.size < HASHED_BYTES ? code.size : HASHED_BYTES) + code.size;
}
