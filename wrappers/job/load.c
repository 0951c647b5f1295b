#include "wrappers/job/load.h"

#include <elf.h>

enum { PAGE = 4096, MOST_SEGMENTS = 32, MOST_AUXILIARY = 64 };

struct image {
	Elf64_Ehdr header;
	Elf64_Phdr segments[MOST_SEGMENTS];
	char *base;
	uint64_t segments_address;
	const char *interpreter; /* or NULL */
};

static const Elf64_auxv_t *auxiliary;
static bool ignores_preload_file;

void load_remember_start(char **envp)
{
	while (*envp)
		envp++;
	auxiliary = (const Elf64_auxv_t *)(envp + 1);
}

static uint64_t page_up(uint64_t address)
{
	return (address + PAGE - 1) & ~(uint64_t)(PAGE - 1);
}

static int map_segment(int fd, char *base, const Elf64_Phdr *segment)
{
	uint64_t lead = segment->p_vaddr % PAGE, data_end = segment->p_vaddr + segment->p_filesz;
	uint64_t end = page_up(segment->p_vaddr + segment->p_memsz);
	int access = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
		     (segment->p_flags & PF_X ? PROT_EXEC : 0);

	if (segment->p_filesz + lead &&
	    mmap(base + segment->p_vaddr - lead, segment->p_filesz + lead, access,
		 MAP_PRIVATE | MAP_FIXED, fd, (off_t)(segment->p_offset - lead)) == MAP_FAILED)
		return -1;
	if (segment->p_memsz > segment->p_filesz && (segment->p_flags & PF_W))
		memset(base + data_end, 0, page_up(data_end) - data_end);
	if (end > page_up(data_end))
		return mprotect(base + page_up(data_end), end - page_up(data_end), access);
	return 0;
}

static int read_image(int fd, struct image *image)
{
	const Elf64_Ehdr *header = &image->header;
	size_t size;

	if (pread(fd, &image->header, sizeof(*header), 0) == sizeof(*header) &&
	    header->e_machine == EM_X86_64 && header->e_phnum <= MOST_SEGMENTS &&
	    (size = header->e_phnum * sizeof(*image->segments)) &&
	    pread(fd, image->segments, size, (off_t)header->e_phoff) == (ssize_t)size)
		return 0;
	errno = ENOEXEC;
	return -1;
}

static int reserve(struct image *image)
{
	bool is_fixed = image->header.e_type == ET_EXEC;
	uint64_t start = UINT64_MAX, end = 0;

	for (size_t i = 0; i < image->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &image->segments[i];

		if (segment->p_type != PT_LOAD)
			continue;
		if (start == UINT64_MAX) {
			start = segment->p_vaddr / PAGE * PAGE;
			image->segments_address =
				segment->p_vaddr - segment->p_offset + image->header.e_phoff;
		}
		end = segment->p_vaddr + segment->p_memsz;
	}

	char *room =
		mmap(is_fixed ? (void *)start : NULL, end - start, PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS | (is_fixed ? MAP_FIXED_NOREPLACE : 0), -1, 0);

	image->base = room - start;
	return room == MAP_FAILED ? -1 : 0;
}

static void blank_preload_file(char *start, size_t size)
{
	static const char name[] = "/etc/ld.so.preload";
	char *found = memmem(start, size, name, sizeof(name));
	char *page = found ? found - (uintptr_t)found % PAGE : NULL;

	/* An older loader has its texts among its code. */
	if (found && mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
		*found = '\0';
}

static int map_image(const char *path, struct image *image)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	image->interpreter = NULL;
	if (fd < 0 || read_image(fd, image) < 0 || reserve(image) < 0)
		return -1;
	for (size_t i = 0; i < image->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &image->segments[i];

		if (segment->p_type == PT_INTERP)
			image->interpreter = image->base + segment->p_vaddr;
		if (segment->p_type != PT_LOAD)
			continue;
		if (map_segment(fd, image->base, segment) < 0)
			return -1;
		if (ignores_preload_file)
			blank_preload_file(image->base + segment->p_vaddr, segment->p_filesz);
	}
	return 0;
}

/* A loader knows that it was run as a command by AT_ENTRY being its own entry. */
static uint64_t auxiliary_value(const Elf64_auxv_t *item, const struct image *program,
				const struct image *loader)
{
	switch (item->a_type) {
	case AT_PHDR:
		return (uint64_t)program->base + program->segments_address;
	case AT_PHNUM:
		return program->header.e_phnum;
	case AT_ENTRY:
		return (uint64_t)program->base + program->header.e_entry;
	case AT_BASE:
		return loader == program ? 0 : (uint64_t)loader->base;
	case AT_FLAGS:
		return 0;
	default:
		return item->a_un.a_val;
	}
}

int load_with_loader(const char *path, const char *own_loader, const struct list *argv,
		     const void *message, struct error *err)
{
	struct image program, interpreter, *loader = &program;
	size_t variables = 0;

	if (map_image(path, &program) < 0)
		return fail_errno(err, "cannot load %s", path);
	if (own_loader)
		program.interpreter = own_loader;
	if (program.interpreter && map_image(program.interpreter, loader = &interpreter) < 0)
		return fail_errno(err, "cannot load %s, the loader of %s", program.interpreter,
				  path);
	while (environ[variables])
		variables++;

	/* alloca aligns to 16 bytes, as a process's first stack has to be. */
	uint64_t *stack = alloca((argv->count + variables + 7 + 2 * MOST_AUXILIARY) * 8),
		 *at = stack;

	*at++ = argv->count;
	at = mempcpy(at, argv->items, (argv->count + 1) * 8);
	at = mempcpy(at, environ, (variables + 1) * 8);
	for (size_t i = 0; i < MOST_AUXILIARY && auxiliary[i].a_type != AT_NULL; i++) {
		/* qemu would take that descriptor, which is closed, for its program. */
		*at++ = auxiliary[i].a_type == AT_EXECFD ? AT_IGNORE : auxiliary[i].a_type;
		*at++ = auxiliary[i].a_type == AT_EXECFN
				? (uint64_t)path
				: auxiliary_value(&auxiliary[i], &program, loader);
	}
	memcpy(at, (uint64_t[]){AT_SHIM_MESSAGE, (uint64_t)message, AT_NULL, 0}, 4 * sizeof(*at));
	__asm__ volatile("mov %0, %%rsp; xor %%edx, %%edx; xor %%ebp, %%ebp; jmp *%1"
			 :
			 : "D"(stack), "S"(loader->base + loader->header.e_entry)
			 : "memory");
	__builtin_unreachable();
}

int load_and_enter(const char *path, const struct list *argv, const void *message,
		   struct error *err)
{
	return load_with_loader(path, NULL, argv, message, err);
}

void load_hide_variables(void)
{
	for (char **variable = environ; *variable; variable++)
		if (after_prefix(*variable, "LD_"))
			**variable = HIDDEN_L;
}

void load_ignore_preload_file(void)
{
	ignores_preload_file = true;
}
