#include "wrappers/qemu/features.h"

#include <sys/mman.h>

#include "base/base.h"
#include "base/elf_file.h"

static bool holds(const struct elf_file_section *part, const char *text)
{
	return part->data && memmem(part->data, part->size, text, strlen(text));
}

static struct elf_file_section section_named(const struct elf_file *file, const char *name)
{
	struct elf_file_section part;

	for (size_t i = 0; elf_file_section(file, i, &part); i++)
		if (equal(part.name, name))
			return part;
	return (struct elf_file_section){0};
}

static struct features read_needs(const struct elf_file *file)
{
	struct elf_file_section names = section_named(file, ".dynstr");
	struct elf_file_section texts = section_named(file, ".rodata");
	/* Its modules and scripts do what the program itself does not show. */
	bool is_python = holds(&names, "Py_BytesMain") || holds(&names, "Py_Main");
	/* Every sanitizer starts from there, also one that is linked in and stripped. */
	bool starts_early = section_named(file, ".preinit_array").data;
	struct features features = {
		.sets_limits = is_python || holds(&names, "setrlimit") || holds(&names, "prlimit"),
		.opens_cpuinfo = holds(&names, "openat") && holds(&texts, "cpuinfo"),
		.names_driver = !names.size && holds(&texts, "libcuda.so.1"),
		.checks_leaks = holds(&names, "libasan.so") || holds(&names, "__asan_init") ||
				(starts_early && holds(&texts, "ASAN_OPTIONS")),
	};

	features.has_sanitizer = features.checks_leaks || starts_early;
	return features;
}

struct features features_used(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *preloads = getenv("LD_PRELOAD");
	struct features features = {0};
	struct elf_file file;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return features;

	void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return features;
	if (elf_file_over(&file, data, (size_t)status.st_size))
		features = read_needs(&file);
	munmap(data, (size_t)status.st_size);
	if (preloads && text_matches(preloads, "*libasan.so*|*libclang_rt.asan*"))
		features.checks_leaks = true;
	return features;
}
