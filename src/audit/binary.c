#include "audit/binary.h"

static bool lies_in_file(const struct binary *binary, uint64_t offset, uint64_t size)
{
	return !size || (offset <= binary->size && size <= binary->size - offset);
}

static void read_segment(const GElf_Phdr *segment, const char *bytes, struct binary *binary)
{
	if (!lies_in_file(binary, segment->p_offset, segment->p_filesz)) {
		binary->damage = "a segment lies past the end of the file";
	} else if (segment->p_type == PT_INTERP && segment->p_filesz) {
		binary->interpreter = text_copy(bytes + segment->p_offset, segment->p_filesz);
	} else if (segment->p_type == PT_DYNAMIC) {
		binary->is_dynamic = true;
	} else if (segment->p_type == PT_LOAD) {
		while (binary->page_size > 1 &&
		       (segment->p_align < binary->page_size ||
			(segment->p_vaddr - segment->p_offset) % binary->page_size))
			binary->page_size /= 2;
	}
}

static void read_segments(Elf *elf, const GElf_Ehdr *header, const char *bytes,
			  struct binary *binary)
{
	GElf_Phdr segment;

	if (binary_is_loadable(binary) && !header->e_phnum)
		binary->damage = "it has no segments";
	for (int i = 0; i < header->e_phnum && !binary->damage; i++) {
		if (gelf_getphdr(elf, i, &segment))
			read_segment(&segment, bytes, binary);
		else
			binary->damage = "its segment table cannot be read";
	}
}

struct binary *binary_read(Elf *elf)
{
	struct binary *binary = NEW(struct binary);
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	GElf_Ehdr header;

	if (!bytes || !gelf_getehdr(elf, &header)) {
		binary->damage = "its ELF header cannot be read";
		return binary;
	}
	binary->type = header.e_type;
	binary->machine = header.e_machine;
	binary->class = header.e_ident[EI_CLASS];
	binary->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	binary->size = size;
	binary->page_size = LARGE_PAGE;
	if (!lies_in_file(binary, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize))
		binary->damage = "it is cut short";
	read_segments(elf, &header, bytes, binary);
	if (binary->is_dynamic && !binary->damage)
		binary_read_dynamic(elf, binary);
	return binary;
}

bool binary_is_for(const struct binary *binary, const struct arch *arch)
{
	return !binary->is_big_endian && arch_of_elf(binary->machine, binary->class) == arch;
}

bool binary_is_loadable(const struct binary *binary)
{
	return binary->type == ET_EXEC || binary->type == ET_DYN;
}

const char *binary_architecture(const struct binary *binary)
{
	return format("%s%s", arch_describe(binary->machine, binary->class),
		      binary->is_big_endian ? " (big-endian)" : "");
}

/* The first export whose name is not before `name`; the list's closing NULL if there is none. */
static const struct symbol *const *first_export(const struct binary *binary, const char *name)
{
	static const struct symbol *const none;
	const struct symbol *const *exports = (const struct symbol *const *)binary->exports.items;
	size_t low = 0, high = binary->exports.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(exports[middle]->name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return exports ? exports + low : &none;
}

bool binary_provides(const struct binary *binary, const struct symbol *wanted,
		     const struct policy *policy)
{
	for (const struct symbol *const *at = first_export(binary, wanted->name);
	     *at && equal((*at)->name, wanted->name); at++) {
		const struct version *version = (*at)->version;

		if (!version ||
		    (wanted->version ? equal(version->name, wanted->version->name)
				     : !policy || !policy_against_version(policy, version->name)))
			return true;
	}
	return false;
}

bool binary_exports_prefix(const struct binary *binary, const char *prefix)
{
	const struct symbol *symbol = *first_export(binary, prefix);

	return symbol && after_prefix(symbol->name, prefix);
}

void binary_blame(const struct binary *binary, enum problem problem, const char *text)
{
	report_add(binary->report, problem, binary->member, text);
}
