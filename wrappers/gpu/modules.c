/* The program's libraries that have a native side, and the loading of that side. A twin is loaded
 * at the first call, so a program may fork before that, and nothing is fetched for a library that
 * is only linked. */
#include <glob.h>

#include "wrappers/gpu/bridge.h"
#include "wrappers/shim/shim.h"

struct module *modules[MOST_MODULES];
static uint32_t module_count = 1; /* 0 is the thunks' */

struct module *module_add(struct module wanted)
{
	for (uint32_t i = 1; i < module_count; i++)
		if (equal(modules[i]->path, wanted.path) && modules[i]->count == wanted.count &&
		    modules[i]->key.identity == wanted.key.identity &&
		    modules[i]->key.release == wanted.key.release)
			return modules[i];

	struct module *module = bridge_allocate(sizeof(*module));

	*module = wanted;
	module->path =
		memcpy(bridge_allocate(strlen(wanted.path) + 1), wanted.path, strlen(wanted.path));
	module->names = bridge_allocate((wanted.count + 1) * sizeof(*module->names));
	module->targets = bridge_allocate((wanted.count + 1) * sizeof(struct target *));
	bridge_lock();
	module->number = module_count;
	if (module_count < MOST_MODULES)
		modules[module_count++] = module;
	bridge_unlock();
	if (module->number == MOST_MODULES)
		bridge_stop(
			"--gpu: the program has loaded more than %d libraries that use CUDA\n" ON_ARM,
			MOST_MODULES);
	return module;
}

const struct loaded_glue *module_glue(struct module *module)
{
	char why[WHY_SIZE];

	if (!module->glue && !(module->glue = glue_find(&module->key, module->path, why)))
		bridge_stop("--gpu: %s has no twin: %s", module->path, why);
	return module->glue;
}

const struct loaded_glue *driver_glue(void)
{
	static struct module driver = {"the driver", .key.stem = DRIVER_STEM};

	return module_glue(&driver);
}

static const char *find_beside(const struct module *module, const char *name, glob_t *found)
{
	const char *slash = strrchr(module->path, '/');
	char pattern[PATH_MAX];

	/* Before CUDA 13, each wheel has a folder of its own. */
	for (const char *const *way = (const char *[]){"", "/../../*/lib", NULL}; slash && *way;
	     way++) {
		snprintf(pattern, sizeof(pattern), "%.*s%s/%s", (int)(slash - module->path),
			 module->path, *way, name);
		if (glob(pattern, 0, NULL, found) == 0)
			return found->gl_pathv[0];
	}
	return NULL;
}

/* What an aarch64 library would get for that name: one that is loaded, or one of its neighbours. */
static struct module *counterpart(const char *name)
{
	const struct gpu_library *library = gpu_library_of(name);
	struct module *module = NULL;
	char stem[NAME_MAX + 1];
	glob_t found = {0};

	gpu_library_stem(name, stem);
	if (!library || library->kind == LIBRARY_OF_DRIVER || library->kind == LIBRARY_REFUSED)
		return NULL;
	for (uint32_t i = 1; i < module_count; i++)
		if (equal(modules[i]->key.stem, stem) && !modules[i]->key.release &&
		    strstr(modules[i]->path, name + strlen(stem)))
			return modules[i];
	for (uint32_t i = 1; i < module_count && !module; i++) {
		const char *path =
			modules[i]->key.identity ? find_beside(modules[i], name, &found) : NULL;

		module = path ? object_neighbour(path) : NULL;
		globfree(&found);
	}
	return module;
}

/* The loader takes a library that it has by that name, so those come first. */
static void open_needed(const char *twin)
{
	struct elf_file file;

	elf_file_map(&file, twin);

	struct elf_file_section entries = elf_file_section_named(&file, ".dynamic");
	const char *names = elf_file_section_named(&file, ".dynstr").data;
	const Elf64_Dyn *entry = entries.data;

	for (size_t i = 0; names && i < entries.size / sizeof(*entry); i++) {
		struct module *needed = entry[i].d_tag == DT_NEEDED
						? counterpart(names + entry[i].d_un.d_val)
						: NULL;

		if (needed)
			module_open(needed);
	}
	elf_file_close(&file);
}

void *module_open(struct module *module)
{
	if (module->handle)
		return module->handle;

	const char *twin = module_glue(module)->twin;

	open_needed(twin);
	module->handle = NEXT(dlopen)(twin, RTLD_NOW);
	if (!module->handle)
		bridge_stop(
			"--gpu: cannot load the x86_64 %s: %s\n"
			"install the aarch64 library that it lacks, or add a layer with 'role = gpu'",
			basename(twin), dlerror());
	return module->handle;
}

/* cuDNN opens its parts, cuBLAS and NVRTC so. The caller's run path, which the loader no longer
 * sees, is its own folder. */
EXPORTED void *dlopen(const char *name, int flags)
{
	char path[PATH_MAX];
	Dl_info caller;
	void *handle;

	if (!name || !is_in_native_code || strchr(name, '/') || (flags & RTLD_NOLOAD))
		return NEXT(dlopen)(name, flags);
	if ((handle = NEXT(dlopen)(name, flags | RTLD_NOLOAD)))
		return handle;
	if (dladdr(__builtin_return_address(0), &caller) && strrchr(caller.dli_fname, '/')) {
		snprintf(path, sizeof(path), "%.*s/%s",
			 (int)(strrchr(caller.dli_fname, '/') - caller.dli_fname), caller.dli_fname,
			 name);
		if (access(path, F_OK) == 0) {
			open_needed(path);
			return NEXT(dlopen)(path, flags);
		}
	}

	struct module *module = counterpart(name);

	if (module)
		module_open(module);
	return NEXT(dlopen)(module ? module->glue->twin : name, flags);
}
