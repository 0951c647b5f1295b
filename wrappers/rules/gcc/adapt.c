/* Making a native compiler of Debian's or conda-forge's cross compiler. */
#include "wrappers/patch/code.h"
#include "wrappers/rules/gcc/gcc.h"

#define CROSS_FOLDER "/gcc-cross/"
#define NATIVE_FOLDER "/gcc/"

/* An entry of gcc's cpp_include_defaults. */
struct include_default {
	uint64_t folder, component;
	char cplusplus, cxx_aware, add_sysroot, multilib;
	char padding[4];
};

static bool copy_symbol(struct adaptation *work, const char *name)
{
	const Elf64_Sym *from = elf_file_symbol(&work->foreign, name);
	const Elf64_Sym *to = elf_file_symbol(&work->twin, name);
	void *source = from ? elf_file_at(&work->foreign, from->st_value, from->st_size) : NULL;
	void *target = to ? elf_file_at(&work->twin, to->st_value, to->st_size) : NULL;

	if (!source || !target || from->st_size > to->st_size)
		return false;
	memcpy(target, source, from->st_size);
	return true;
}

static bool copy_text(struct adaptation *work, uint64_t *address)
{
	const char *text = elf_file_text(&work->foreign, *address);

	return !*address || (text && (*address = elf_file_add_text(&work->twin, text)));
}

/* The twin's table is the shorter one. It can do without the compiler's private folders that
 * the target does not have. */
static bool is_needed(struct adaptation *work, const struct include_default *entry)
{
	const char *folder = elf_file_text(&work->foreign, entry->folder);

	if (entry->add_sysroot || !folder)
		return true;

	if (entry->multilib == 2)
		folder = format("%s/%s", folder, work->arch->triplet);
	if (inroot_exists(work->root, folder))
		return true;
	list_add(&work->absent, path_clean(folder));
	return false;
}

static struct include_default *include_defaults(const struct elf_file *file, size_t *count)
{
	const Elf64_Sym *symbol = elf_file_symbol(file, "cpp_include_defaults");

	if (!symbol || ((const Elf64_Ehdr *)file->data)->e_type != ET_EXEC)
		return NULL;
	*count = symbol->st_size / sizeof(struct include_default);
	return elf_file_at(file, symbol->st_value, symbol->st_size);
}

/* Passing the folders as options would not do: it loses stdc-predef.h, and changes the flags
 * of line markers and the meaning of -nostdinc. */
static bool copy_include_folders(struct adaptation *work)
{
	size_t count = 0, room = 0, used = 0;
	const struct include_default *from = include_defaults(&work->foreign, &count);
	struct include_default *to = include_defaults(&work->twin, &room);

	if (!from || !to)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (count - i > room - used && !is_needed(work, &from[i]))
			continue;
		if (used == room)
			return false;
		to[used] = from[i];
		if (!copy_text(work, &to[used].folder) || !copy_text(work, &to[used].component))
			return false;
		used++;
	}
	return copy_symbol(work, "cpp_GCC_INCLUDE_DIR") && copy_symbol(work, "cpp_EXEC_PREFIX") &&
	       copy_symbol(work, "cpp_GCC_INCLUDE_DIR_len");
}

/* A row of the driver's table of specs is: name, value, pointer to the value. */
static bool replace_spec(struct elf_file *twin, const char *spec, const char *old, const char *new)
{
	uint64_t name = elf_file_find(twin, spec, strlen(spec) + 1, 0);
	uint64_t row = name ? elf_file_find(twin, &name, sizeof(name), 0) : 0;
	const uint64_t *fields = elf_file_at(twin, row, 3 * sizeof(uint64_t));
	uint64_t *value = fields ? elf_file_at(twin, fields[2], sizeof(uint64_t)) : NULL;

	return value && equal(elf_file_text(twin, *value), old) &&
	       (*value = elf_file_add_text(twin, new));
}

static uint64_t configuration_of(const struct elf_file *driver)
{
	uint64_t address = 0;

	LIST_EACH (const char, start, LIST_OF("../src/configure ", "../configure --prefix"))
		if (!address)
			address = elf_file_find(driver, start, strlen(start), 0);
	return address;
}

/* What -v prints after "Configured with". */
static bool copy_configuration(struct adaptation *work)
{
	const char *from = elf_file_text(&work->foreign, configuration_of(&work->foreign));
	const char *old = elf_file_text(&work->twin, configuration_of(&work->twin));

	return from && old && elf_file_replace_text(&work->twin, old, from);
}

static void use_native_folders(struct adaptation *work)
{
	static const char cross[] = CROSS_FOLDER, native[] = NATIVE_FOLDER;
	uint64_t address = 0;

	while ((address = elf_file_find(&work->twin, cross, strlen(cross), address))) {
		char *text = elf_file_text(&work->twin, address);

		/* The string's old end stays as it is: shorter strings may share it. */
		memmove(mempcpy(text, native, strlen(native)), text + strlen(cross),
			strlen(text) - strlen(cross) + 1);
	}
}

bool gcc_adapt_driver(struct adaptation *work)
{
	offload_compare(work);
	work->fact = offload_targets(&work->foreign);
	use_native_folders(work);
	/* A cross driver ignores LIBRARY_PATH, and always gives the linker a sysroot. */
	return replace_spec(&work->twin, "cross_compile", "1", "0") &&
	       replace_spec(&work->twin, "sysroot_spec", "--sysroot=%R",
			    "%{-sysroot=*:--sysroot=%R}") &&
	       copy_configuration(work);
}

/* On PATH a cross build looks for concat(triplet, "-", tool, NULL). With other registers for the
 * arguments, that call is concat(tool, NULL). */
bool gcc_adapt_archiver(struct adaptation *work)
{
	const char *triplet = work->arch->triplet;
	unsigned address = (unsigned)elf_file_find(&work->twin, triplet, strlen(triplet) + 1, 0);

	use_native_folders(work);
	return code_replace(
		&work->twin,
		format("31 c9>f6 ba>bf ?? ?? ?? ?? be>ba ?? ?? ?? ?? 31 c0 bf>ba %02x %02x %02x 00 e8",
		       address & 0xff, address >> 8 & 0xff, address >> 16 & 0xff),
		1);
}

/* Both of conda-forge's builds have a sysroot, and the same folders. */
bool gcc_adapt_conda_driver(struct adaptation *work)
{
	offload_compare(work);
	return conda_copy_placeholder(work) &&
	       replace_spec(&work->twin, "cross_compile", "1", "0") && copy_configuration(work);
}

/* As its banner shows it, or "". */
static const char *checksum_of(const struct elf_file *compiler)
{
	enum { SIZE = 16 };
	const Elf64_Sym *symbol = elf_file_symbol(compiler, "executable_checksum");
	const unsigned char *bytes = symbol ? elf_file_at(compiler, symbol->st_value, SIZE) : NULL;
	const char *text = "";

	for (size_t i = 0; bytes && i < SIZE; i++)
		text = format("%s%02x", text, bytes[i]);
	return text;
}

/* Before gcc 11, only a native build is configured to use this hook for constructors. */
static void copy_hook(struct adaptation *work, const char *function)
{
	const Elf64_Sym *theirs = elf_file_symbol(&work->foreign, function),
			*ours = elf_file_symbol(&work->twin, function);
	const Elf64_Sym *from = elf_file_symbol(&work->foreign, "targetm"),
			*to = elf_file_symbol(&work->twin, "targetm");

	if (!theirs || !ours || !from || !to || from->st_size != to->st_size)
		return;

	const uint64_t *hooks = elf_file_at(&work->foreign, from->st_value, from->st_size);
	uint64_t *own = elf_file_at(&work->twin, to->st_value, to->st_size);

	for (size_t i = 0; hooks && own && i < from->st_size / sizeof(*hooks); i++)
		if (hooks[i] == theirs->st_value)
			own[i] = ours->st_value;
}

bool gcc_adapt_compiler(struct adaptation *work)
{
	offload_compare(work);
	copy_hook(work, "_Z42default_elf_init_array_asm_out_constructorP7rtx_defi");
	copy_hook(work, "_Z41default_elf_fini_array_asm_out_destructorP7rtx_defi");
	return conda_copy_placeholder(work) && gcc_trap_argument_order(work);
}

bool gcc_adapt_front_end(struct adaptation *work)
{
	work->fact = checksum_of(&work->foreign);
	return gcc_adapt_compiler(work) && copy_include_folders(work);
}

const char *gcc_foreign_path(const char *twin)
{
	return text_replace(twin, CROSS_FOLDER, NATIVE_FOLDER);
}

/* Debian packages a cross compiler apart, and builds it from the native compiler's source. */
const char *family_built_from(const char *package)
{
	if (!text_matches(package, "gcc-*-cross*"))
		return NULL;
	return text_copy(package, (size_t)(strstr(package, "-cross") - package));
}

bool family_can_build(const char *package)
{
	return text_matches(package, "gcc-[0-9][0-9]");
}
