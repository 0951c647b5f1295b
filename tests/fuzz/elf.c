/* Both ELF readers: the one that judges a program, and the one that adapts a twin. */
#include "input.h"

#include "base/elf_file.h"
#include "base/program.h"
#include "base/text.h"
#include "wrappers/patch/edit.h"

static void judge(int fd)
{
	struct program program;

	REQUIRE(program_read(fd, &program) == 0);
	REQUIRE(memchr(program.interpreter, '\0', sizeof(program.interpreter)));
	REQUIRE(arch_describe(program.machine, program.class));
}

static void list_sections(const uint8_t *data, size_t size)
{
	struct elf_file_section section;
	struct elf_file file;

	if (!elf_file_over(&file, data, size))
		return;
	for (size_t i = 0; elf_file_section(&file, i, &section); i++) {
		REQUIRE(strlen(section.name) < size);
		REQUIRE(!section.size ||
			(const uint8_t *)section.data + section.size <= data + size);
	}
}

static void adapt(struct elf_file *file)
{
	const Elf64_Sym *symbol = elf_file_symbol(file, "execve");
	uint64_t found = elf_file_find(file, "/", 1, 0);
	const char *text = elf_file_text(file, symbol ? symbol->st_value : found);

	REQUIRE(!text || strlen(text) < file->room);
	elf_file_find(file, "lib", 3, found);
	elf_file_replace_text(file, "GLIBC_2.2.5", "/usr/lib");
	elf_file_add_text(file, "/usr/include");
	REQUIRE(file->size <= file->room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = input_file("", 0, data, size);
	struct elf_file file;

	judge(fd);
	list_sections(data, size);
	if (elf_file_open(&file, fd_path(fd)))
		adapt(&file);
	elf_file_close(&file);
	memory_release();
	return 0;
}
