/* What rustc's twin reads and loads in place of a library of procedural macros. */
#include <elf.h>
#include <fnmatch.h>
#include <sys/param.h>

#include "wrappers/shim/macros.h"

/* The least that the loader takes for a library with one symbol. */
struct stand_in {
	Elf64_Ehdr header;
	Elf64_Phdr segments[3];
	Elf64_Dyn dynamic[4];
	Elf64_Sym symbols[2];
	struct rust_slice value;
	Elf64_Word hash[5];
	char names[1 + NAME_BYTES];
};
#define AT(field) offsetof(struct stand_in, field)

/* The file stays open, since the loader would know the next one by the same path. */
static void *load_stand_in(const char *name, struct rust_slice value, int flags,
			   void *(*open)(const char *, int))
{
	struct stand_in file = {
		.header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			    EV_CURRENT},
			   ET_DYN,
			   EM_X86_64,
			   EV_CURRENT,
			   .e_phoff = AT(segments),
			   .e_phentsize = sizeof(Elf64_Phdr),
			   .e_phnum = 3},
		.segments = {{PT_LOAD, PF_R | PF_W, 0, 0, 0, sizeof(file), sizeof(file), 4096},
			     {PT_DYNAMIC, PF_R | PF_W, AT(dynamic), AT(dynamic), 0,
			      sizeof(file.dynamic), sizeof(file.dynamic), 8},
			     {.p_type = PT_GNU_STACK, PF_R | PF_W}},
		.dynamic = {{DT_HASH, {AT(hash)}},
			    {DT_SYMTAB, {AT(symbols)}},
			    {DT_STRTAB, {AT(names)}}},
		.symbols[1] = {1, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), 0, 1, AT(value),
			       sizeof(value)},
		.value = value,
		.hash = {1, 2, 1},
	};
	int fd = (int)syscall(SYS_memfd_create, "macros", MFD_CLOEXEC);
	char path[32];

	memcpy(file.names + 1, name, NAME_BYTES);
	need(fd >= 0 && write(fd, &file, sizeof(file)) == sizeof(file));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return open(path, flags);
}

/* The names of a library's symbols come before its other texts. */
static bool find_declarations(struct mapped_file file, char name[NAME_BYTES])
{
	const char *found =
		memmem(file.data, file.size, DECLARATIONS_PREFIX, strlen(DECLARATIONS_PREFIX));

	if (found)
		memcpy(name, found,
		       strnlen(found,
			       MIN(NAME_BYTES - 1, (size_t)(file.data + file.size - found))));
	return found;
}

/* rustc takes only macros that are for its own machine, which the end of their metadata names: a
 * tag, a length, the text and a mark. A length may be written with more bytes than it needs. */
static const char for_target[] = "\0\031aarch64-unknown-linux-gnu\301";
// NOLINTNEXTLINE(bugprone-string-literal-with-embedded-nul): the length's second byte
static const char for_twin[] = "\0\230\0x86_64-unknown-linux-gnu\301";
_Static_assert(sizeof(for_target) == sizeof(for_twin), "all else stays in its place");

static int copy_for_twin(struct mapped_file file)
{
	const char *start = file.data, *end = start + file.size, *last = NULL;
	const size_t size = sizeof(for_target) - 1;
	int copy = (int)syscall(SYS_memfd_create, "macros", MFD_CLOEXEC);

	for (const char *at = start; (at = memmem(at, (size_t)(end - at), for_target, size));)
		last = at++;
	need(last && pwrite(copy, start, file.size, 0) == (ssize_t)file.size &&
	     pwrite(copy, for_twin, size, last - start) == (ssize_t)size);
	return copy;
}

int shim_macros_open(const char *path, int fd)
{
	char name[NAME_BYTES];

	if (fnmatch("*.so", path, 0) != 0)
		return fd;

	struct mapped_file file = shim_map(fd);

	if (find_declarations(file, name)) {
		close(fd);
		fd = copy_for_twin(file);
	}
	munmap(file.data, file.size);
	return fd;
}

void *shim_macros_dlopen(const char *path, int flags, void *(*open)(const char *, int))
{
	char name[NAME_BYTES] = "";
	int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	struct mapped_file file = shim_map(fd);
	bool has_macros = find_declarations(file, name);

	munmap(file.data, file.size);
	close(fd);
	return has_macros ? load_stand_in(name, macros_load(path, name), flags, open)
			  : open(path, flags);
}
