#include "wrappers/protocol/tools.h"

#define XXH_INLINE_ALL
#include "base/base.h"
#include <xxhash.h>

const char *run_note_text(enum run_note note)
{
	static const char *const texts[NOTE_COUNT] = {
		"note: AddressSanitizer ran without its leak check, which qemu cannot run\n"
		"look for leaks in a native build; ASAN_OPTIONS=detect_leaks=0 ends this note",
		"a program was asked to check for leaks, and that check fails under qemu\n"
		"set detect_leaks=0, and look for leaks in a native build",
		"note: a limit on memory was not set, because qemu itself needs more\n"
		"raise it to 1 GiB or more, or use --memory",
		"note: --cache kept nothing, because this machine refuses seccomp filters\n"
		"allow them in the container's profile",
		"note: --cache could not keep some results\n"
		"check that its folder can be written and has room, or that its server answers",
		"a twin was stopped where it could not do as the target's program, so the run fails\n"
		"run the command with --emulate",
	};

	return texts[note];
}

const struct table *table_map(const char *root)
{
	char path[PATH_MAX];
	size_t size;

	snprintf(path, sizeof(path), "%s" TOOLS_TABLE, root);

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	const struct table *table = fd_map(fd, &size);

	return size < sizeof(*table) ? NULL : table;
}

uint64_t hash_of(const void *data, size_t size)
{
	return XXH64(data ? data : "", size, 0);
}

uint64_t hash_of_file(int fd)
{
	size_t size;
	void *data = fd_map(fd, &size);
	uint64_t hash = data ? hash_of(data, size) : 0;

	munmap(data, size);
	return hash;
}

uint64_t hash_of_code(const struct elf_file *file)
{
	enum { HASHED_BYTES = 1 << 20 };
	struct elf_file_section code = elf_file_section_named(file, ".text");

	if (!code.size)
		return 0;
	return hash_of(code.data, code.size < HASHED_BYTES ? code.size : HASHED_BYTES) + code.size;
}

bool relocate_program(const char *root, const char *path, char *relocated)
{
	return *root &&
	       text_matches(path,
			    "/bin/*|/sbin/*|/usr/*|/lib/*|/opt/*|/host/*|" TOOLS_LAYERS "/*") &&
	       snprintf(relocated, PATH_MAX, "%s%s", root, path) < PATH_MAX &&
	       access(relocated, F_OK) == 0;
}
