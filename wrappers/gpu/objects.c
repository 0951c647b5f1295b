/* The program's libraries, as its loader finds them. One that has a twin is exchanged for its
 * stand-in. The CUDA runtime may also be linked in, and then its functions are made to jump to the
 * bridge. Whatever is left reaches for the driver's private tables sooner or later, and stops. */
#include <fnmatch.h>

#include "wrappers/gpu/bridge.h"
#include "wrappers/protocol/tools.h"

enum { PAGE = 4096, JUMP_SIZE = 8, FAR_JUMP_SIZE = 16 };

static uint64_t guest_entry;

/* Where the target is not at the root, qemu looks in the sysroot first. */
static bool open_guest_file(struct elf_file *file, const char *path)
{
	char inside[PATH_MAX];

	snprintf(inside, sizeof(inside), "%s%s", bridge.message->sysroot, path);
	return (*path == '/' && elf_file_map(file, inside)) || elf_file_map(file, path);
}

/* As libcublas.so, or auditwheel's libcublas-1a2b3c4d.so.13.1.0.3, may be libcublas.so.13. */
static const struct glue_library *library_like(const char *path)
{
	const char *name = basename(path);

	for (size_t i = 0; i < bridge.glue->library_count; i++) {
		const char *soname = glue_text_at(bridge.libraries[i].soname);
		size_t stem = strcspn(soname, ".");

		if (strncmp(name, soname, stem) == 0 &&
		    (fnmatch(".so*", name + stem, 0) == 0 ||
		     fnmatch("-[0-9a-f]???????.so*", name + stem, 0) == 0))
			return &bridge.libraries[i];
	}
	return NULL;
}

static bool host_has(const struct glue_library *library)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", bridge.message->driver_folder,
		 glue_text_at(library->soname));
	return access(path, F_OK) == 0;
}

static bool is_same_build(const struct glue_library *library, const char *path)
{
	struct elf_file file = {0};
	bool is_same = library->identity && strchr(path, '/') && open_guest_file(&file, path) &&
		       hash_of_code(&file) == library->identity;

	elf_file_close(&file);
	return is_same;
}

void object_search(const char *path, char other_path[BRIDGE_PATH_SIZE])
{
	const struct glue_library *library = library_like(path);

	*other_path = '\0';
	if (library && (library->twin ? is_same_build(library, path) : host_has(library)))
		snprintf(other_path, BRIDGE_PATH_SIZE, "%s%s", bridge.message->root,
			 glue_text_at(library->stand_in));
}

/* Fills `found`, by the functions' numbers. Another release's functions differ in their sizes. */
static bool find_runtime(const struct elf_file *file, const Elf64_Sym **found)
{
	struct elf_symbols symbols = elf_file_symbols(file, ".symtab");
	size_t count = bridge.glue->function_count, missing = 0;
	const char *name;

	for (size_t i = 0; i < count; i++)
		missing += bridge.functions[i].static_size > 0;

	bool is_known = missing > 0;

	for (const Elf64_Sym *symbol;
	     missing && (symbol = elf_symbols_next_function(&symbols, &name));) {
		if (!after_prefix(name + strspn(name, "_"), "cuda"))
			continue;
		for (size_t i = 0; i < count; i++) {
			if (bridge.functions[i].static_size == symbol->st_size && symbol->st_size &&
			    !found[i] && equal(glue_text_at(bridge.functions[i].name), name)) {
				found[i] = symbol;
				missing--;
			}
		}
	}
	return is_known && !missing;
}

/* qemu has translated none of this code yet, and keeps it readable and no more. */
static void write_code(uint64_t address, const uint32_t *code, size_t size)
{
	char *page = (char *)(address / PAGE * PAGE);
	size_t length = address % PAGE + size;

	if (mprotect(page, length, PROT_READ | PROT_WRITE) < 0)
		bridge_stop(
			"--gpu: cannot redirect the static CUDA runtime: %m\nlink with -cudart shared");
	memcpy((void *)address, code, size);
	mprotect(page, length, PROT_READ);
}

/* A function may be too short for a jump to anywhere, so all share one, inside a long function. */
static void redirect(const Elf64_Sym **found, uint64_t base)
{
	enum { MOV_W16 = 0x52800010, BRANCH = 0x14000000, LOAD_X17 = 0x58000051 };
	const uint32_t far_jump[] = {LOAD_X17, 0xd61f0220 /* br x17 */, (uint32_t)guest_entry,
				     (uint32_t)(guest_entry >> 32)};
	uint64_t shared = 0;

	for (size_t i = 0; i < bridge.glue->function_count && !shared; i++)
		if (found[i] && found[i]->st_size >= JUMP_SIZE + FAR_JUMP_SIZE)
			shared = base + found[i]->st_value + JUMP_SIZE;
	if (!shared)
		return;
	write_code(shared, far_jump, sizeof(far_jump));
	for (uint32_t i = 0; i < bridge.glue->function_count; i++) {
		if (!found[i])
			continue;

		uint64_t address = base + found[i]->st_value;
		const uint32_t jump[] = {
			MOV_W16 | i << 5,
			BRANCH | ((uint32_t)((shared - address - 4) >> 2) & 0x3ffffff)};

		write_code(address, jump, sizeof(jump));
	}
}

static void take_runtime(const struct elf_file *file, uint64_t base)
{
	const Elf64_Sym *found[bridge.glue->function_count + 1];

	memset(found, 0, sizeof(found));
	if (elf_file_function(file, ".symtab", "__cudaRegisterFatBinary") &&
	    find_runtime(file, found))
		redirect(found, base);
}

/* The program itself comes before the guest library, whose address its jumps need. */
void object_loaded(const char *path, uint64_t base)
{
	static struct elf_file program;
	static uint64_t program_base;
	struct elf_file file;

	if (!open_guest_file(&file, path))
		return;
	if (path == bridge.message->program) {
		program = file;
		program_base = base;
		return;
	}
	if (equal(basename(path), BRIDGE_GUEST_LIBRARY)) {
		guest_entry = base + elf_file_function(&file, ".dynsym", BRIDGE_ENTRY)->st_value;
		take_runtime(&program, program_base);
		elf_file_close(&program);
	} else if (guest_entry) {
		take_runtime(&file, base);
	}
	elf_file_close(&file);
}

static const char *file_at(uint64_t address, char line[2 * PATH_MAX])
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char wanted[24];
	size_t digits = (size_t)snprintf(wanted, sizeof(wanted), "%08lx", address);

	while (maps && fgets(line, 2 * PATH_MAX, maps)) {
		char *end = strchr(line, '-') + 1;
		size_t length = strcspn(end, " ");

		*strchrnul(line, '\n') = '\0';
		if (length > digits || (length == digits && strncmp(end, wanted, digits) > 0))
			return strchr(line, '/') ? strchr(line, '/') : bridge.message->program;
	}
	return bridge.message->program;
}

void object_refuse(uint64_t caller)
{
	char line[2 * PATH_MAX];
	const char *path = file_at(caller, line), *name = basename(path);
	struct elf_file file;

	/* These only look for the driver's cache of compiled code. */
	if (fnmatch("libnvrtc[.-]*", name, 0) == 0 || fnmatch("libnvJitLink[.-]*", name, 0) == 0)
		return;
	elf_file_map(&file, path);
	if (library_like(path))
		bridge_stop(
			"--gpu: %s is another build than the box's %s, so it has no twin\n"
			"take the box of its release, or have the program use the box's library",
			path, glue_text_at(library_like(path)->soname));
	if (fnmatch("libcu*", name, 0) == 0 || fnmatch("libn[cpv][cpjrs]*", name, 0) == 0)
		bridge_stop(
			"--gpu: %s has no twin, and only a native library can reach the GPU\n"
			"add one with --with cuda:NAME, if it is cuBLAS, cuFFT, cuRAND, cuSPARSE "
			"or cuSOLVER; else test this on an Arm machine",
			path);
	if (!elf_file_symbols(&file, ".symtab").names)
		bridge_stop("--gpu: %s is stripped, so the CUDA runtime inside it cannot be found\n"
			    "test it before it is stripped, or link it with -cudart shared",
			    path);
	bridge_stop("--gpu: %s uses private tables of the driver, as a static library of NVIDIA's "
		    "does, or a static CUDA runtime of another release than the box's\n"
		    "build it in this box, and link NVIDIA's other libraries as shared ones",
		    path);
}
