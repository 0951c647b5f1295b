/* Stand-ins for the driver's libraries, to link against where there is no driver. */
#include <libelf.h>

#include "layouts/cuda/layout.h"

/* The one function that returns no status, and what it returns. */
#define DESCRIBER "nvmlErrorString"
#define DESCRIPTION "Driver Not Loaded"

/* A released lock goes on giving the same bytes of the driver's stub. */
static const struct library {
	const char *soname;
	size_t text_size;
} libraries[] = {[STUB_DRIVER] = {"libcuda.so.1", 8}, [STUB_NVML] = {"libnvidia-ml.so.1", 40}};

enum { PAGE = 0x10000, SEGMENT_COUNT = 4, DYNAMIC_COUNT = 7, CODE_SIZE = 8 };
enum section { NONE, HASH, DYNSYM, DYNSTR, TEXT, DYNAMIC, SHSTRTAB, SECTION_COUNT };

/* `code` returns 34 for the driver and 9 for NVML, and `describer` the address that follows it. */
static const struct machine {
	uint16_t elf_machine;
	uint32_t flags;
	unsigned char code[COUNT_OF(libraries)][CODE_SIZE], describer[CODE_SIZE];
} machines[] = {
	/* mov w0, #N; ret, and adr x0, . + 8; ret */
	{EM_AARCH64,
	 0,
	 {{0x40, 0x04, 0x80, 0x52, 0xc0, 0x03, 0x5f, 0xd6},
	  {0x20, 0x01, 0x80, 0x52, 0xc0, 0x03, 0x5f, 0xd6}},
	 {0x40, 0x00, 0x00, 0x10, 0xc0, 0x03, 0x5f, 0xd6}},
	/* mov $N, %eax; ret, and lea 1(%rip), %rax; ret */
	{EM_X86_64,
	 0,
	 {{0xb8, 0x22, 0x00, 0x00, 0x00, 0xc3, 0xcc, 0xcc},
	  {0xb8, 0x09, 0x00, 0x00, 0x00, 0xc3, 0xcc, 0xcc}},
	 {0x48, 0x8d, 0x05, 0x01, 0x00, 0x00, 0x00, 0xc3}},
	/* li r3, N; blr, and li r3, 0; blr */
	{EM_PPC64,
	 2,
	 {{0x22, 0x00, 0x60, 0x38, 0x20, 0x00, 0x80, 0x4e},
	  {0x09, 0x00, 0x60, 0x38, 0x20, 0x00, 0x80, 0x4e}},
	 {0x00, 0x00, 0x60, 0x38, 0x20, 0x00, 0x80, 0x4e}},
};

static const struct {
	const char *name;
	uint32_t type, flags, link, entry_size;
} kinds[SECTION_COUNT] = {
	[NONE] = {.name = ""},
	[HASH] = {".hash", SHT_HASH, SHF_ALLOC, DYNSYM, sizeof(uint32_t)},
	[DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, DYNSTR, sizeof(Elf64_Sym)},
	[DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, NONE, 0},
	[TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, NONE, 0},
	[DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNSTR, sizeof(Elf64_Dyn)},
	[SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, NONE, 0},
};

/* The file begins with this, and the sections follow in order. */
struct stub_file {
	Elf64_Ehdr header;
	Elf64_Phdr segments[SEGMENT_COUNT];
	Elf64_Shdr sections[SECTION_COUNT];
};

static void *content(struct stub_file *file, enum section section)
{
	return (char *)file + file->sections[section].sh_offset;
}

/* Sets every section's place, and returns the file's size. */
static size_t place_sections(Elf64_Shdr *sections, const struct library *library,
			     const struct list *names)
{
	size_t symbols = names->count + 1, offset = sizeof(struct stub_file);
	size_t sizes[SECTION_COUNT] = {
		[HASH] = (2 + 2 * symbols) * sizeof(uint32_t),
		[DYNSYM] = symbols * sizeof(Elf64_Sym),
		[DYNSTR] = 1 + strlen(library->soname) + 1,
		[TEXT] = library->text_size,
		[DYNAMIC] = DYNAMIC_COUNT * sizeof(Elf64_Dyn),
	};

	LIST_EACH (const char, name, *names)
		sizes[DYNSTR] += strlen(name) + 1;
	TABLE_EACH (kind, kinds)
		sizes[SHSTRTAB] += strlen(kind->name) + 1;
	for (size_t i = HASH; i < SECTION_COUNT; i++) {
		sections[i] = (Elf64_Shdr){
			.sh_type = kinds[i].type,
			.sh_flags = kinds[i].flags,
			.sh_addr = kinds[i].flags ? offset : 0,
			.sh_offset = offset,
			.sh_size = sizes[i],
			.sh_link = kinds[i].link,
			.sh_addralign = 8,
			.sh_entsize = kinds[i].entry_size,
		};
		offset += (sizes[i] + 7) & ~(size_t)7;
	}
	sections[DYNSYM].sh_info = 1;	   /* the first symbol that is not local */
	sections[DYNAMIC].sh_addr += PAGE; /* loaders write to it, so it has its own page */
	return offset;
}

static void write_header(struct stub_file *file, const struct machine *machine)
{
	file->header = (Elf64_Ehdr){
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			    EV_CURRENT},
		.e_type = ET_DYN,
		.e_machine = machine->elf_machine,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(struct stub_file, segments),
		.e_shoff = offsetof(struct stub_file, sections),
		.e_flags = machine->flags,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = SEGMENT_COUNT,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTION_COUNT,
		.e_shstrndx = SHSTRTAB,
	};
}

static void write_segments(struct stub_file *file)
{
	const Elf64_Shdr *dynamic = &file->sections[DYNAMIC];
	uint64_t at = dynamic->sh_offset, address = dynamic->sh_addr, size = dynamic->sh_size;
	const Elf64_Phdr segments[SEGMENT_COUNT] = {
		{PT_LOAD, PF_R | PF_X, 0, 0, 0, at, at, PAGE},
		{PT_LOAD, PF_R | PF_W, at, address, address, size, size, PAGE},
		{PT_DYNAMIC, PF_R | PF_W, at, address, address, size, size, 8},
		{PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16},
	};

	memcpy(file->segments, segments, sizeof(segments));
}

static void write_symbols(struct stub_file *file, const char *soname, const struct list *names)
{
	uint32_t count = (uint32_t)names->count + 1, *hash = content(file, HASH);
	uint32_t *buckets = hash + 2, *chain = buckets + count;
	Elf64_Sym *symbols = content(file, DYNSYM);
	char *strings = content(file, DYNSTR), *end = stpcpy(strings + 1, soname) + 1;

	hash[0] = hash[1] = count;
	for (uint32_t i = 1; i < count; i++) {
		const char *name = names->items[i - 1];
		uint32_t *bucket = &buckets[elf_hash(name) % count];

		symbols[i] = (Elf64_Sym){
			.st_name = (uint32_t)(end - strings),
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT,
			.st_value = file->sections[TEXT].sh_addr +
				    (equal(name, DESCRIBER) ? CODE_SIZE : 0),
			.st_size = CODE_SIZE,
		};
		end = stpcpy(end, name) + 1;
		chain[i] = *bucket;
		*bucket = i;
	}
}

static void write_dynamic(struct stub_file *file)
{
	const Elf64_Shdr *sections = file->sections;
	const Elf64_Dyn entries[DYNAMIC_COUNT] = {
		{DT_SONAME, {1}},
		{DT_HASH, {sections[HASH].sh_addr}},
		{DT_SYMTAB, {sections[DYNSYM].sh_addr}},
		{DT_SYMENT, {sizeof(Elf64_Sym)}},
		{DT_STRTAB, {sections[DYNSTR].sh_addr}},
		{DT_STRSZ, {sections[DYNSTR].sh_size}},
		{DT_NULL, {0}},
	};

	memcpy(content(file, DYNAMIC), entries, sizeof(entries));
}

static void write_section_names(struct stub_file *file)
{
	char *strings = content(file, SHSTRTAB), *end = strings;

	for (size_t i = 0; i < SECTION_COUNT; i++) {
		file->sections[i].sh_name = (uint32_t)(end - strings);
		end = stpcpy(end, kinds[i].name) + 1;
	}
}

static void write_code(unsigned char *text, const struct machine *machine, enum stub_kind kind)
{
	text = mempcpy(text, machine->code[kind], CODE_SIZE);
	if (kind == STUB_NVML)
		memcpy(mempcpy(text, machine->describer, CODE_SIZE), DESCRIPTION,
		       sizeof(DESCRIPTION));
}

const void *stub_build(enum stub_kind kind, const struct arch *arch, const struct list *names,
		       size_t room, size_t *size)
{
	TABLE_EACH (machine, machines) {
		if (machine->elf_machine != arch->elf_machine)
			continue;

		struct list set = text_set(names);
		struct stub_file head = {0};

		*size = place_sections(
			head.sections,
			&(struct library){libraries[kind].soname, libraries[kind].text_size + room},
			&set);

		struct stub_file *file = memcpy(allocate(*size), &head, sizeof(head));

		write_header(file, machine);
		write_segments(file);
		write_symbols(file, libraries[kind].soname, &set);
		write_dynamic(file);
		write_section_names(file);
		write_code(content(file, TEXT), machine, kind);
		return file;
	}
	return NULL;
}
