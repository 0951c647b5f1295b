#include "base/program.h"

#include "base/base.h"
#include <elf.h>

enum { MOST_SEGMENTS = 128 };

/* Bytes of the file, from the head where it holds them. */
static bool fetch(int fd, const struct program *program, uint64_t offset, void *to, size_t size)
{
	if (offset <= program->head_size && size <= program->head_size - offset) {
		memcpy(to, program->head + offset, size);
		return true;
	}
	return offset < INT64_MAX / 2 && pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

static bool fetch_segment(int fd, const struct program *program, uint64_t table, size_t index,
			  Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (program->class == ELFCLASS64)
		return fetch(fd, program, table + index * sizeof(*segment), segment,
			     sizeof(*segment));
	if (!fetch(fd, program, table + index * sizeof(narrow), &narrow, sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){
		.p_type = narrow.p_type, .p_offset = narrow.p_offset, .p_filesz = narrow.p_filesz};
	return true;
}

static void read_loader(int fd, struct program *program)
{
	bool wide = program->class == ELFCLASS64;
	Elf64_Ehdr header;
	Elf32_Ehdr narrow;
	Elf64_Phdr segment;

	memcpy(&header, program->head, sizeof(header));
	memcpy(&narrow, program->head, sizeof(narrow));
	program->has_entry = wide ? header.e_entry != 0 : narrow.e_entry != 0;
	for (size_t i = 0; i < (wide ? header.e_phnum : narrow.e_phnum) && i < MOST_SEGMENTS; i++) {
		if (!fetch_segment(fd, program, wide ? header.e_phoff : narrow.e_phoff, i,
				   &segment))
			return;
		if (segment.p_type != PT_INTERP)
			continue;
		if (segment.p_filesz >= sizeof(program->interpreter) ||
		    !fetch(fd, program, segment.p_offset, program->interpreter, segment.p_filesz))
			program->interpreter[0] = '\0';
		return;
	}
}

static void read_elf(int fd, struct program *program)
{
	const unsigned char *head = program->head;
	unsigned low = head[EI_DATA] == ELFDATA2MSB, high = !low;
	unsigned type = head[16 + low] | (unsigned)head[16 + high] << 8;

	program->class = head[EI_CLASS];
	program->machine = head[18 + low] | (unsigned)head[18 + high] << 8;
	if (!low)
		program->arch = arch_of_elf(program->machine, program->class);
	if (type != ET_EXEC && type != ET_DYN)
		return;
	program->kind = program->machine == EM_X86_64 || program->machine == EM_386
				? PROGRAM_NATIVE
				: PROGRAM_FOREIGN;
	if (!low)
		read_loader(fd, program);
}

static void read_shebang(struct program *program)
{
	char line[SHEBANG_SIZE] = "";

	memcpy(line, program->head, sizeof(line) - 1);

	size_t length = strcspn(line, "\n");
	bool cut = length == sizeof(line) - 1 && program->head[length] != '\n';

	while (length > 2 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
		length--;
	line[length] = '\0';

	const char *name = line + 2 + strspn(line + 2, " \t");
	const char *end = name + strcspn(name, " \t");

	/* The kernel lets the argument be cut short, but not the interpreter's name. */
	if (end == name || (cut && end == line + sizeof(line) - 1))
		return;
	memcpy(program->interpreter, name, (size_t)(end - name));
	stpcpy(program->argument, end + strspn(end, " \t"));
	program->kind = PROGRAM_SCRIPT;
}

int program_read(int fd, struct program *program)
{
	memset(program, 0, sizeof(*program));

	ssize_t got = pread(fd, program->head, sizeof(program->head), 0);

	if (got < 0)
		return -1;
	program->head_size = (size_t)got;
	if (program->head_size >= sizeof(Elf32_Ehdr) && memcmp(program->head, ELFMAG, SELFMAG) == 0)
		read_elf(fd, program);
	else if (memcmp(program->head, "#!", 2) == 0)
		read_shebang(program);
	else if (memcmp(program->head, "MZ", 2) == 0)
		program->kind = PROGRAM_WINDOWS;
	return 0;
}

int program_read_at(int dir, const char *path, struct program *program)
{
	/* O_NONBLOCK: a FIFO would otherwise wait for a writer. */
	AUTO_CLOSE int fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	return fd < 0 ? -1 : program_read(fd, program);
}
