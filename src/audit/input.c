#include "audit/input.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/binary.h"
#include "audit/gpu.h"
#include "audit/wheel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static bool begins(const char *head, size_t size, const char *magic)
{
	return size >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

bool input_is_built(const char *head, size_t size)
{
	return begins(head, size, ELFMAG) || begins(head, size, ARMAG);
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
	char *digits = text_copy(header->ar_size, sizeof(header->ar_size));
	uint64_t size;

	digits[strcspn(digits, " ")] = '\0';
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

int input_read(struct report *report, struct error *err)
{
	AUTO_CLOSE int fd = open(report->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char head[SARMAG];
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0) {
		error_set(err, errno, "cannot read %s", report->path);
		return advise(err, "name the programs, libraries, archives or wheels to audit");
	}

	ssize_t got = S_ISREG(status.st_mode) ? pread(fd, head, sizeof(head), 0) : 0;
	size_t size = got < 0 ? 0 : (size_t)got;

	if (begins(head, size, "PK"))
		return wheel_read(report, fd, err);
	if (begins(head, size, "!<thin>"))
		return fail(err,
			    "%s is a thin archive, which holds only the names of its objects\n"
			    "audit those; `ar t` lists them",
			    report->path);
	if (!input_is_built(head, size))
		return fail(err,
			    "%s is not a program, library, object, archive or wheel\n"
			    "name the files that the build made",
			    report->path);
	input_add(report, fd, NULL);
	return 0;
}
