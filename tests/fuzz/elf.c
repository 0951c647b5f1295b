/* Both ELF readers: the one that judges a program, and the one that adapts a twin. */
#include "input.h"

#include "base/image.h"
#include "base/program.h"
#include "base/text.h"

static void judge(int fd)
{
	struct program program;

	REQUIRE(program_read(fd, &program) == 0);
	REQUIRE(memchr(program.interpreter, '\0', sizeof(program.interpreter)));
	REQUIRE(arch_describe(program.machine, program.class));
}

static void list_sections(const uint8_t *data, size_t size)
{
	struct image_section section;
	struct image image;

	if (!image_over(&image, data, size))
		return;
	for (size_t i = 0; image_section(&image, i, &section); i++) {
		REQUIRE(strlen(section.name) < size);
		REQUIRE(!section.size ||
			(const uint8_t *)section.data + section.size <= data + size);
	}
}

static void adapt(struct image *image)
{
	const Elf64_Sym *symbol = image_symbol(image, "execve");
	uint64_t found = image_find(image, "/", 1, 0);
	const char *text = image_text(image, symbol ? symbol->st_value : found);

	REQUIRE(!text || strlen(text) < image->room);
	image_find(image, "lib", 3, found);
	image_retarget(image, found, image_add_text(image, "/usr/lib"));
	image_add_text(image, "/usr/include");
	REQUIRE(image->size <= image->room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = input_file("", 0, data, size);
	struct image image;

	judge(fd);
	list_sections(data, size);
	if (image_open(&image, fd_path(fd)))
		adapt(&image);
	image_close(&image);
	memory_release();
	return 0;
}
