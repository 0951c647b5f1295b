/* The program's files, as its loader maps them. One of NVIDIA's libraries stays where it is, but
 * none of its code runs: its symbols are pointed at jumps to the bridge. The CUDA runtime may also
 * be linked in, and then those jumps are written over its functions. Whatever is left reaches for
 * the driver's private tables sooner or later, and stops. */
#include "wrappers/gpu/bridge.h"
#include "wrappers/protocol/tools.h"

enum { PAGE = 4096, JUMP_SIZE = 8, FAR_JUMP_SIZE = 24, RETURN = 0xd65f03c0 };

static uint64_t guest_entry;
static char runtime_lack[WHY_SIZE]; /* why a static runtime has no twin */

/* Where the target is not at the root, qemu looks in the sysroot first. */
static bool open_guest_file(struct elf_file *file, const char *path, char found[PATH_MAX])
{
	snprintf(found, PATH_MAX, "%s%s", bridge.message->sysroot, path);
	if (*path == '/' && elf_file_map(file, found))
		return true;
	snprintf(found, PATH_MAX, "%s", path);
	return (*path == '/' || realpath(path, found)) && elf_file_map(file, found);
}

/* The driver has no aarch64 file but the one that the run has made. */
void object_search(const char *path, char other_path[BRIDGE_PATH_SIZE])
{
	const struct gpu_library *library = gpu_library_of(path);

	*other_path = '\0';
	if (!library || library->kind != LIBRARY_OF_DRIVER)
		return;
	snprintf(other_path, BRIDGE_PATH_SIZE, "%s/%s.so.1", bridge.message->stand_ins,
		 library->stem);
	if (access(other_path, F_OK) < 0)
		*other_path = '\0';
}

/* qemu has translated none of this code yet, and keeps it readable and no more. */
static void allow(uint64_t address, size_t size, int access)
{
	if (mprotect((void *)(address / PAGE * PAGE), address % PAGE + size, access) < 0)
		bridge_stop("--gpu: cannot redirect a library's functions: %m\nallow more memory");
}

static void write_code(uint64_t address, const void *code, size_t size)
{
	allow(address, size, PROT_READ | PROT_WRITE);
	memcpy((void *)address, code, size);
	allow(address, size, PROT_READ);
}

/* Adds the module's number to w16. The guest library may have yet to be loaded, so its entry is
 * read at each call. */
static void write_far_jump(uint64_t address, const struct module *module)
{
	const uint32_t code[] = {0x72a00010 | module->number << 5, /* movk w16, NUMBER, lsl 16 */
				 0x58000071,			   /* ldr x17, . + 12 */
				 0xf9400231,			   /* ldr x17, [x17] */
				 0xd61f0220,			   /* br x17 */
				 (uint32_t)(uint64_t)&guest_entry,
				 (uint32_t)((uint64_t)&guest_entry >> 32)};

	write_code(address, code, sizeof(code));
}

static void make_jump(uint32_t code[2], uint64_t address, uint32_t index, uint64_t far_jump)
{
	code[0] = 0x52800010 | index << 5; /* mov w16, INDEX */
	code[1] = 0x14000000 | ((uint32_t)((far_jump - address - 4) >> 2) & 0x3ffffff);
}

static size_t count_functions(struct elf_symbols symbols)
{
	size_t count = 0;

	for (const char *name; elf_symbols_next_function(&symbols, &name);)
		count++;
	return count;
}

/* Its constructors and destructors become one that returns. */
static void silence(const struct elf_file *file, uint64_t base, uint64_t place)
{
	struct elf_file_section entries = elf_file_section_named(file, ".dynamic");
	Elf64_Dyn *entry = (Elf64_Dyn *)(base + entries.address);

	write_code(base + place, &(uint32_t){RETURN}, sizeof(uint32_t));
	for (size_t i = 0; i < entries.size / sizeof(*entry); i++) {
		if (entry[i].d_tag == DT_INIT || entry[i].d_tag == DT_FINI)
			entry[i].d_un.d_ptr = place;
		if (entry[i].d_tag == DT_INIT_ARRAYSZ || entry[i].d_tag == DT_FINI_ARRAYSZ)
			entry[i].d_un.d_val = 0;
	}
}

/* A library may also export what it has taken from others, such as C++'s templates. */
static bool is_borrowed(const struct module *module, const Elf64_Sym *symbol, const char *name)
{
	static const char *const own[] = {"cu", "nv", "Nv", "nccl", "pnccl", "npp", "fftw"};

	if (after_prefix(name, "_Z") && ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL)
		return true;
	TABLE_EACH (prefix, own)
		if (after_prefix(name + strspn(name, "_ZNK0123456789"), *prefix) ||
		    after_prefix(name, *prefix))
			return false;
	return module->library;
}

/* The loader passes over a symbol at address 0, and lets a weak one lack. */
static void hide_borrowed(const struct module *module, struct elf_symbols symbols,
			  Elf64_Sym *loaded)
{
	for (const Elf64_Sym *symbol = symbols.next; symbol != symbols.end; symbol++, loaded++) {
		bool is_needed = symbol->st_shndx == SHN_UNDEF;

		if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
		    ELF64_ST_TYPE(symbol->st_info) == STT_TLS ||
		    symbol->st_name >= symbols.names_size ||
		    !(is_needed || is_borrowed(module, symbol, symbols.names + symbol->st_name)))
			continue;
		loaded->st_value = 0;
		loaded->st_info =
			(unsigned char)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol->st_info));
	}
}

/* The jumps lie over the start of its code. The file stays mapped, for the names. */
static void take_library(const struct elf_file *file, struct module wanted, uint64_t base)
{
	struct elf_file_section text = elf_file_section_named(file, ".text"),
				table = elf_file_section_named(file, ".dynsym");
	struct elf_symbols symbols = elf_file_symbols(file, ".dynsym");
	uint64_t jumps = text.address + LIBRARY_ROOM;

	wanted.count = count_functions(symbols);
	if (wanted.count > UINT16_MAX || text.size < LIBRARY_ROOM + wanted.count * JUMP_SIZE)
		bridge_stop("--gpu: %s has too little code for its %zu functions to be redirected\n"
			    "have the program load the real library, and not a stub",
			    wanted.path, wanted.count);

	struct module *module = module_add(wanted);
	Elf64_Sym *loaded = (Elf64_Sym *)(base + table.address);

	write_far_jump(base + text.address, module);
	silence(file, base, text.address + FAR_JUMP_SIZE);
	allow((uint64_t)loaded, table.size, PROT_READ | PROT_WRITE);
	allow(base + jumps, module->count * JUMP_SIZE, PROT_READ | PROT_WRITE);
	for (uint32_t i = 0; i < module->count; i++) {
		const Elf64_Sym *symbol = elf_symbols_next_function(&symbols, &module->names[i]);
		Elf64_Sym *changed = &loaded[symbol - (const Elf64_Sym *)table.data];

		changed->st_value = jumps + (uint64_t)i * JUMP_SIZE;
		changed->st_size = JUMP_SIZE;
		make_jump((uint32_t *)(base + changed->st_value), changed->st_value, i,
			  text.address);
	}
	hide_borrowed(module, elf_file_symbols(file, ".dynsym"), loaded);
	allow((uint64_t)loaded, table.size, PROT_READ);
	allow(base + jumps, module->count * JUMP_SIZE, PROT_READ);
}

/* A function may be too short for a jump to anywhere, so all share one, inside a long function. */
static void take_runtime(const struct elf_file *file, const char *path, uint64_t base)
{
	struct module wanted = {
		path, .key = {RUNTIME_STEM, .release = gpu_runtime_release(file, ".symtab")}};

	if (!wanted.key.release || !(wanted.glue = glue_find(&wanted.key, path, runtime_lack)))
		return;
	wanted.count = wanted.glue->head->export_count;

	struct module *module = module_add(wanted);
	struct elf_symbols symbols = elf_file_symbols(file, ".symtab");
	uint64_t far_jump =
		base + elf_file_function(file, ".symtab", "__cudaRegisterFatBinary")->st_value +
		JUMP_SIZE;
	const char *name;

	write_far_jump(far_jump, module);
	for (const Elf64_Sym *symbol; (symbol = elf_symbols_next_function(&symbols, &name));) {
		const struct glue_function *function = glue_export(module->glue, name);
		uint32_t code[2];

		if (!function)
			continue;

		uint32_t index = (uint32_t)(function - module->glue->functions);

		module->names[index] = module->glue->texts + function->name;
		make_jump(code, base + symbol->st_value, index, far_jump);
		write_code(base + symbol->st_value, code, sizeof(code));
	}
}

static struct module describe(const struct elf_file *file, const char *path)
{
	struct module module = {path, .library = gpu_library_of(path)};

	gpu_library_stem(path, module.key.stem);
	if (!after_prefix(path, bridge.message->stand_ins))
		module.key.identity = hash_of_code(file);
	return module;
}

struct module *object_neighbour(const char *path)
{
	struct elf_file file;
	struct module *module =
		elf_file_map(&file, path) ? module_add(describe(&file, path)) : NULL;

	elf_file_close(&file);
	return module;
}

/* One of the box's own with a twin, as the box has it. */
static bool is_own_library(const struct elf_file *file, const char *path, struct module *module)
{
	char stem[NAME_MAX + 1], glue[PATH_MAX];

	gpu_library_stem(path, stem);
	snprintf(glue, sizeof(glue), "%s" TOOLS_GLUE "/%s", bridge.message->root, stem);
	if (!*stem || access(glue, F_OK) < 0)
		return false;
	*module = describe(file, path);
	return (module->glue = glue_of_box(&module->key));
}

void object_loaded(const char *named, uint64_t base)
{
	const struct gpu_library *library = gpu_library_of(named);
	char path[PATH_MAX];
	struct elf_file file;
	struct module own;

	if (!open_guest_file(&file, named, path))
		return;
	if (library && library->kind == LIBRARY_OF_DRIVER &&
	    !after_prefix(path, bridge.message->stand_ins))
		return elf_file_close(&file); /* a stub, in a run without a driver */
	if (library && library->kind != LIBRARY_EMULATED)
		return take_library(&file, describe(&file, path), base);
	if (!library && is_own_library(&file, path, &own))
		return take_library(&file, own, base);
	if (library)
		module_add(describe(&file, path));
	else if (equal(basename(path), BRIDGE_GUEST_LIBRARY))
		guest_entry = base + elf_file_function(&file, ".dynsym", BRIDGE_ENTRY)->st_value;
	else
		take_runtime(&file, path, base);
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
	const char *path = file_at(caller, line);
	struct elf_file file;

	/* NVRTC only looks for the driver's cache of compiled code. */
	if (gpu_library_of(path))
		return;
	elf_file_map(&file, path);
	if (gpu_runtime_release(&file, ".symtab") && *runtime_lack)
		bridge_stop("--gpu: the CUDA runtime inside %s has no twin: %s", path,
			    runtime_lack);
	if (!elf_file_symbols(&file, ".symtab").names)
		bridge_stop("--gpu: %s is stripped, so the CUDA runtime inside it cannot be found\n"
			    "test it before it is stripped, or link it with -cudart shared",
			    path);
	bridge_stop(
		"--gpu: %s uses private tables of the driver, as a static library of NVIDIA's does\n"
		"link NVIDIA's libraries as shared ones",
		path);
}
