/* ELF files and archives, given alone or found in a wheel. */
#include <ar.h>

#include "audit/internal.h"

bool input_is_built(const char *head, size_t size)
{
	return (size >= SELFMAG && memcmp(head, ELFMAG, SELFMAG) == 0) ||
	       (size >= SARMAG && memcmp(head, ARMAG, SARMAG) == 0);
}

static struct binary *add_binary(struct report *report, Elf *elf, const char *member)
{
	struct binary *binary = binary_read(elf);

	binary->report = report;
	binary->member = member;
	binary->home = member ? HOME_WHEEL : HOME_HOST;
	binary->path = member ? path_clean(member) : path_absolute(report->path);
	list_add(&report->binaries, binary);
	if (!binary->damage)
		gpu_scan(elf, &report->gpu);
	return binary;
}

/* The size that a member's header claims; libelf cuts it down to what the file holds. */
static size_t claimed_size(const char *bytes, size_t base)
{
	const struct ar_hdr *header = (const struct ar_hdr *)(bytes + base) - 1;
	const char *digits = text_before(text_copy(header->ar_size, sizeof(header->ar_size)), " ");
	uint64_t size;

	return parse_number(digits, SIZE_MAX / 2, &size) ? size : SIZE_MAX / 2;
}

static void add_members(struct report *report, int fd, Elf *archive, const char *outer)
{
	size_t size = 0, end = SARMAG;
	const char *bytes = elf_rawfile(archive, &size);
	Elf_Cmd next = ELF_C_READ_MMAP;

	for (Elf *member; bytes && (member = elf_begin(fd, next, archive)); elf_end(member)) {
		const Elf_Arhdr *header = elf_getarhdr(member);
		const char *name = header && header->ar_name ? header->ar_name : "?";
		size_t base = (size_t)elf_getbase(member);

		if (elf_kind(member) == ELF_K_ELF)
			add_binary(report, member,
				   outer ? format("%s(%s)", outer, name) : format("%s", name));
		end = base + claimed_size(bytes, base);
		next = elf_next(member);
	}
	/* A member of odd size is followed by a byte of padding. */
	if (end > size || end + 1 < size)
		report_add(report, PROBLEM_DAMAGED, outer,
			   "is damaged: the archive is cut short, or a member's header is broken");
}

static const char *kind_of(const struct binary *binary)
{
	if (binary->type == ET_REL || binary->machine == EM_CUDA)
		return "object";
	if (binary->type == ET_EXEC || binary->is_pie || (binary->interpreter && !binary->soname))
		return "program";
	return binary->type == ET_DYN ? "library" : "file";
}

void input_add(struct report *report, int fd, const char *member)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const char *kind = "archive";

	if (elf_kind(elf) == ELF_K_AR)
		add_members(report, fd, elf, member);
	else
		kind = kind_of(add_binary(report, elf, member));
	if (!member)
		report->kind = kind;
	elf_end(elf);
}
