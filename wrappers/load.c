#include "wrappers/load.h"

#include <alloca.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { PAGE = 4096, MOST_SEGMENTS = 16, MOST_AUXILIARY = 64 };

struct loader {
	Elf64_Ehdr header;
	Elf64_Phdr segments[MOST_SEGMENTS];
};

static const Elf64_auxv_t *auxiliary;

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

	if (mmap(base + segment->p_vaddr - lead, segment->p_filesz + lead, access,
		 MAP_PRIVATE | MAP_FIXED, fd, (off_t)(segment->p_offset - lead)) == MAP_FAILED)
		return -1;
	if (segment->p_memsz > segment->p_filesz && (segment->p_flags & PF_W))
		memset(base + data_end, 0, page_up(data_end) - data_end);
	if (end > page_up(data_end))
		return mprotect(base + page_up(data_end), end - page_up(data_end), access);
	return 0;
}

static char *map_loader(const char *path, struct loader *loader)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	const Elf64_Ehdr *header = &loader->header;
	uint64_t span = 0;

	if (fd < 0)
		return NULL;
	if (read(fd, loader, sizeof(*loader)) != sizeof(*loader) || header->e_type != ET_DYN ||
	    header->e_machine != EM_X86_64 || header->e_phoff != sizeof(*header) ||
	    header->e_phnum > MOST_SEGMENTS) {
		errno = ENOEXEC;
		return NULL;
	}
	for (size_t i = 0; i < header->e_phnum; i++)
		if (loader->segments[i].p_type == PT_LOAD)
			span = loader->segments[i].p_vaddr + loader->segments[i].p_memsz;

	char *base = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED)
		return NULL;
	for (size_t i = 0; i < header->e_phnum; i++)
		if (loader->segments[i].p_type == PT_LOAD &&
		    map_segment(fd, base, &loader->segments[i]) < 0)
			return NULL;
	return base;
}

/* A loader knows that it was run as a command by AT_ENTRY being its own entry. */
static uint64_t auxiliary_value(const Elf64_auxv_t *item, const struct loader *loader, char *base)
{
	switch (item->a_type) {
	case AT_PHDR:
		return (uint64_t)base + loader->header.e_phoff;
	case AT_PHNUM:
		return loader->header.e_phnum;
	case AT_ENTRY:
		return (uint64_t)base + loader->header.e_entry;
	case AT_BASE:
	case AT_FLAGS:
		return 0;
	default:
		return item->a_un.a_val;
	}
}

int load_and_enter(const struct list *argv, const void *message, struct error *err)
{
	struct loader loader;
	char *base = map_loader(argv->items[0], &loader);
	size_t variables = 0;

	if (!base)
		return fail_errno(err, "cannot start the loader %s", (char *)argv->items[0]);
	while (environ[variables])
		variables++;

	/* alloca aligns to 16 bytes, as a process's first stack has to be. */
	uint64_t *stack = alloca((argv->count + variables + 7 + 2 * MOST_AUXILIARY) * 8),
		 *at = stack;

	*at++ = argv->count;
	at = mempcpy(at, argv->items, (argv->count + 1) * 8);
	at = mempcpy(at, environ, (variables + 1) * 8);
	for (size_t i = 0; i < MOST_AUXILIARY && auxiliary[i].a_type != AT_NULL; i++) {
		*at++ = auxiliary[i].a_type;
		*at++ = auxiliary_value(&auxiliary[i], &loader, base);
	}
	memcpy(at, (uint64_t[]){AT_SHIM_MESSAGE, (uint64_t)message, AT_NULL, 0}, 4 * sizeof(*at));
	__asm__ volatile("mov %0, %%rsp; xor %%edx, %%edx; xor %%ebp, %%ebp; jmp *%1"
			 :
			 : "D"(stack), "S"(base + loader.header.e_entry)
			 : "memory");
	__builtin_unreachable();
}

void load_hide_variables(void)
{
	for (char **variable = environ; *variable; variable++)
		if (after_prefix(*variable, "LD_"))
			**variable = HIDDEN_L;
}
