/* NVIDIA documents a fatbin's outer header only. The entries' fields are as nvcc writes them. */
#include "audit/internal.h"

#define FATBIN_MAGIC 0xba55ed50U

enum { FATBIN_ALIGNMENT = 8, MOST_NAMES = 256, WIDE_FLAGS_ABI = 8 };
enum { ARCH_SPECIFIC = 1 << 20, FAMILY_SPECIFIC = 1 << 21 };

struct fatbin_header {
	uint32_t magic;
	uint16_t version, header_size;
	uint64_t size;
};

struct fatbin_entry {
	uint16_t kind, version;
	uint32_t header_size;
	uint64_t size;
	uint32_t unused[3], arch, name_offset, name_size;
	uint64_t flags;
};

static const struct {
	uint16_t kind;
	const char *prefix;
} kinds[] = {{1, "compute"}, {2, "sm"}, {8, "lto"}};

static void add_entry(const struct fatbin_entry *entry, struct list *names)
{
	const char *suffix = entry->flags & FAMILY_SPECIFIC ? "f" : "";

	if (entry->flags & ARCH_SPECIFIC)
		suffix = "a";
	TABLE_EACH (row, kinds)
		if (row->kind == entry->kind && names->count < MOST_NAMES)
			set_add(names, format("%s_%u%s", row->prefix, entry->arch, suffix));
}

static bool fits(uint64_t header_size, size_t least, uint64_t size, size_t room)
{
	return header_size >= least && header_size <= room && size <= room - header_size;
}

static void scan_entries(const unsigned char *bytes, size_t size, struct list *names)
{
	struct fatbin_entry entry;

	for (size_t at = 0; size - at >= sizeof(entry); at += entry.header_size + entry.size) {
		memcpy(&entry, bytes + at, sizeof(entry));
		if (!fits(entry.header_size, sizeof(entry), entry.size, size - at))
			return;
		add_entry(&entry, names);
	}
}

void gpu_scan_fatbins(const unsigned char *bytes, size_t size, struct list *names)
{
	struct fatbin_header header;

	for (size_t at = 0; at + sizeof(header) <= size;) {
		memcpy(&header, bytes + at, sizeof(header));
		if (header.magic == FATBIN_MAGIC &&
		    fits(header.header_size, sizeof(header), header.size, size - at)) {
			scan_entries(bytes + at + header.header_size, header.size, names);
			at += header.header_size + header.size - 1;
		}
		at += FATBIN_ALIGNMENT - at % FATBIN_ALIGNMENT;
	}
}

static void scan_sections(Elf *elf, const char *name, struct list *names)
{
	size_t strings;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &strings) < 0)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    !equal(elf_strptr(elf, strings, header.sh_name), name))
			continue;

		const Elf_Data *data = elf_rawdata(section, NULL);

		if (data && data->d_buf)
			gpu_scan_fatbins(data->d_buf, data->d_size, names);
	}
}

void gpu_scan(Elf *elf, struct list *names)
{
	struct list relocatable = {0};
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return;
	if (header.e_machine == EM_CUDA) {
		unsigned shift = header.e_ident[EI_ABIVERSION] >= WIDE_FLAGS_ABI ? 8 : 0;

		set_add(names, format("sm_%u", (header.e_flags >> shift) & 0xff));
		return;
	}
	scan_sections(elf, ".nv_fatbin", names);
	scan_sections(elf, "__nv_relfatbin", &relocatable);
	/* Of the relocatable code that stays in a linked file, the driver can use only the PTX. */
	LIST_EACH (const char, name, relocatable)
		if (header.e_type == ET_REL || after_prefix(name, "compute_"))
			set_add(names, name);
}
