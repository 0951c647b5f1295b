#include "wrappers/qemu/emulator.h"

static bool holds(const struct elf_file_section *part, const char *text)
{
	return part->data && memmem(part->data, part->size, text, strlen(text));
}

static struct features read_needs(const struct elf_file *file)
{
	struct elf_file_section names = elf_file_section_named(file, ".dynstr");
	struct elf_file_section texts = elf_file_section_named(file, ".rodata");
	/* Its modules and scripts do what the program itself does not show. */
	bool is_python = holds(&names, "Py_BytesMain") || holds(&names, "Py_Main");
	/* Every sanitizer starts from there, also one that is linked in and stripped. */
	bool starts_early = elf_file_section_named(file, ".preinit_array").data;
	struct features features = {
		.has_c_library = holds(&names, "libc.so") || holds(&names, "libc.musl"),
		.sets_limits = is_python || holds(&names, "setrlimit") || holds(&names, "prlimit"),
		.names_driver = !names.size && holds(&texts, "libcuda.so.1"),
		.checks_leaks = holds(&names, "libasan.so") || holds(&names, "__asan_init") ||
				(starts_early && holds(&texts, "ASAN_OPTIONS")),
	};

	features.has_sanitizer = features.checks_leaks || starts_early;
	return features;
}

struct features features_used(const char *path)
{
	const char *preloads = getenv("LD_PRELOAD");
	struct elf_file file;

	if (!elf_file_map(&file, path))
		return (struct features){0};

	struct features features = read_needs(&file);

	elf_file_close(&file);
	if (preloads && text_matches(preloads, "*libasan.so*|*libclang_rt.asan*"))
		features.checks_leaks = true;
	return features;
}
