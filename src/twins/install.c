#include "base/digest.h"
#include "box/places.h"
#include "layouts/cuda/layout.h"
#include "twins/losses.h"
#include "twins/products.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/rules/family.h"

static int install_file(const char *from, int root, const char *to, struct error *err)
{
	struct tree_entry entry = {.dir = AT_FDCWD, .name = path_absolute(from), .path = from};

	if (stat(from, &entry.status) < 0)
		return fail_errno(err, "cannot read %s\ninstall the whole of crossbox", from);
	entry.status.st_mode = S_IFREG | 0755;
	entry.status.st_mtim = (struct timespec){0};
	return tree_copy_entry(&entry, root, to + 1, err);
}

/* CMake reads it wherever the target is not at the root: see wrappers/rules/system. */
static int install_cmake_file(const struct box *box, int root, struct error *err)
{
	const char *text = format(
		"get_filename_component(crossbox_target \"${CMAKE_CURRENT_LIST_DIR}/..%s\" ABSOLUTE)\n"
		"set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)\n"
		"list(APPEND CMAKE_PREFIX_PATH \"${crossbox_target}/usr/local\" \"${crossbox_target}/usr\")\n"
		"list(APPEND CMAKE_SYSTEM_IGNORE_PATH /usr/include /usr/local/include /usr/lib /usr/local/lib /lib)\n",
		box->sysroot);

	if (file_write(root, &TOOLS_CMAKE[1], text, 0644) < 0)
		return fail_errno(err, "cannot write " TOOLS_CMAKE);
	return 0;
}

static int install_bridge(int root, struct error *err)
{
	AUTO_CLOSE int folder = inroot_make_folder(root, TOOLS_GPU);

	if (folder < 0)
		return fail_errno(err, "cannot make " TOOLS_GPU);

	AUTO_CLOSE int programs = inroot_make_folder(root, "/usr/bin");

	if (faccessat(programs, SMI_PROGRAM, F_OK, AT_SYMLINK_NOFOLLOW) < 0 &&
	    file_write(programs, SMI_PROGRAM,
		       "#!/bin/sh\nexec " TOOLS_DISPATCHER " " SMI_OPTION " \"$0\" \"$@\"\n",
		       0755) < 0)
		return fail_errno(err, "cannot write /usr/bin/" SMI_PROGRAM);
	if (install_file(installed_program(BRIDGE_LIBRARY), root, TOOLS_BRIDGE, err) < 0)
		return -1;
	return install_file(installed_program(BRIDGE_GUEST_LIBRARY), root, TOOLS_BRIDGE_GUEST, err);
}

static int install_tools(const struct box *box, int root, struct error *err)
{
	static const struct {
		const char *name, *place;
	} tools[] = {
		{DISPATCHER_PROGRAM, TOOLS_DISPATCHER},
		{SHIM_LIBRARY, TOOLS_SHIM},
		{GUEST_LIBRARY, TOOLS_GUEST},
		{MACHINE_LIBRARY, TOOLS_MACHINE},
		{OBSERVER_LIBRARY, TOOLS_OBSERVER},
		{CACHER_PROGRAM, TOOLS_CACHER},
		{PRECOMPILED_LIBRARY, TOOLS_PRECOMPILED},
		{MACROS_LIBRARY, TOOLS_MACROS},
		{FRONT_END_LIBRARY, TOOLS_FRONT_END},
	};
	AUTO_CLOSE int run_folder = inroot_make_folder(root, TOOLS_RUN);

	AUTO_CLOSE int pairs_folder = inroot_make_folder(root, TOOLS_PAIRS);

	if (run_folder < 0 || pairs_folder < 0)
		return fail_errno(err, "cannot make " TOOLS_FOLDER);
	TABLE_EACH (tool, tools)
		if (install_file(installed_program(tool->name), root, tool->place, err) < 0)
			return -1;
	if (box_layer_in_role(box, GPU_EMULATOR_ROLE) && install_bridge(root, err) < 0)
		return -1;
	if (install_file(installed_data(PYTHON_HELPER), root, TOOLS_PYTHON, err) < 0)
		return -1;
	return install_cmake_file(box, root, err);
}

/* Views that adapt a twin alike share one copy. */
static int replace_twin(const struct elf_file *file, const char *twin, const char *kept,
			struct error *err)
{
	const struct timespec never[2] = {0};

	if (unlink(twin) == 0 && link(kept, twin) == 0)
		return 0;
	if (file_replace(twin, file->data, file->size, 0755) < 0 ||
	    utimensat(AT_FDCWD, twin, never, 0) < 0)
		return fail_errno(err, "cannot write %s", twin);
	if (link(twin, kept) < 0 && errno == ENOSPC)
		return fail_errno(err, "cannot write %s", kept);
	return 0;
}

static int adapt_twin(const struct assembly *assembly, struct pair *pair, struct list *losses,
		      struct error *err)
{
	const struct rule *rule = family_rule(path_base(pair->path));

	if (!pair->twin || !rule->adapt)
		return 0;

	const char *twin = path_join(assembly->folder, pair->twin);
	AUTO_CLOSE int target =
		open(path_join(assembly->folder, assembly->box->sysroot), O_PATH | O_CLOEXEC);
	struct adaptation work = {.arch = assembly->box->arch, .root = target};
	int result = 0;

	if (elf_file_open(&work.twin, twin) &&
	    elf_file_open(&work.foreign, path_join(assembly->folder, pair->path)) &&
	    rule->adapt(&work)) {
		pair->traits = work.traits;
		pair->fact = work.fact;
		LIST_EACH (const char, folder, work.absent)
			list_add(&pair->parts, format("0%s", folder));
		pair->twin_digest = digest_of(work.twin.data, work.twin.size);
		result = replace_twin(&work.twin, twin,
				      path_join(assembly->cache, pair->twin_digest), err);
	} else {
		twin_drop(pair, LOSS_NOT_ADAPTED,
			  "is built in a way that crossbox cannot adapt to the target", losses);
	}
	elf_file_close(&work.twin);
	elf_file_close(&work.foreign);
	return result;
}

static int adapt_emulators(const struct assembly *assembly, const char *folder, struct error *err)
{
	int result = 0;

	for (size_t i = 0; result == 0 && arch_at(i); i++) {
		const struct arch *arch = arch_at(i);
		char path[PATH_MAX];
		struct elf_file qemu;

		if (!arch->qemu ||
		    inroot_resolve(assembly->root, path_join(folder, arch->qemu), path) < 0)
			continue;

		const char *file = path_join(assembly->folder, path);

		if (elf_file_open(&qemu, file) && emulator_adapt(&qemu, arch))
			result = replace_twin(
				&qemu, file,
				path_join(assembly->cache, digest_of(qemu.data, qemu.size)), err);
		elf_file_close(&qemu);
	}
	return result;
}

static const struct layer *layer_of(const struct box_files *files, const char *path)
{
	struct list found =
		layers_providing(files->layers, files->root, path_in_view(files->root, path));

	return found.count ? ((struct unpacked_layer *)found.items[found.count - 1])->layer : NULL;
}

int twins_install(const struct box *box, const char *name, const struct list *layers,
		  const char *view, const char *cache, struct error *err)
{
	const char *folder = path_join(view, VIEW_ROOT);
	AUTO_CLOSE int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct box_files files = {root, layer_of, layers};
	struct list pairs = {0}, losses = {0};
	const struct assembly assembly = {box, view, cache, folder, root, layers, &pairs};

	if (root < 0 || folder_make(cache) < 0)
		return fail_errno(err, "cannot prepare %s for twins", folder);
	if (box_check_compatible(box, &files, err) < 0)
		return -1;
	report_glibc_change(box, layers, root);
	report_debian_libraries(box, layers);
	if (install_tools(box, root, err) < 0 ||
	    pairs_find(box, layers, root, &pairs, &losses, err) < 0)
		return -1;
	LIST_EACH (struct pair, pair, pairs)
		if (adapt_twin(&assembly, pair, &losses, err) < 0)
			return -1;
	LIST_EACH (const struct layer, layer, box->layers)
		if (emulator_folder(layer) &&
		    adapt_emulators(&assembly, emulator_folder(layer), err) < 0)
			return -1;
	/* The probes need the table, and change it. The wrapped tree has the same file. */
	if (table_write(box, name, &pairs, root, err) < 0 || wrapped_tree_make(view, err) < 0 ||
	    pairs_probe(&assembly, &losses, err) < 0 ||
	    table_write(box, name, &pairs, root, err) < 0)
		return -1;
	if (!box->is_completed)
		losses_report(box, &losses);
	LIST_EACH (const struct pair, pair, pairs)
		if (pair_is_stranger(pair) &&
		    file_write(AT_FDCWD, path_join(view, VIEW_HAS_STRANGERS), "", 0644) < 0)
			return fail_errno(err, "cannot write in %s", view);
	if (box->is_bare)
		return 0;
	if (loader_cache_make(&assembly, err) < 0 || answers_record(&assembly, err) < 0 ||
	    gpu_libraries_install(&assembly, err) < 0)
		return -1;
	return bytecode_compile(&assembly, err);
}
