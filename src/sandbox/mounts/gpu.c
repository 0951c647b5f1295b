/* The host's GPUs, for a run with --gpu: their devices, and the driver's libraries one by one. */
#include "layouts/cuda/layout.h"
#include "sandbox/mounts/mounts.h"
#include "wrappers/protocol/gpu_glue.h"

/* On a read-only mount a device can be written, but its mode and owner stay. */
struct list gpu_mounts(const struct plan *plan)
{
	struct plan shown = {0};

	for (char **names = list_argv(&plan->gpu.libraries); *names; names += 2)
		plan_mount(&shown, MOUNT_READ_ONLY, names[1],
			   path_join(TOOLS_RUN "/" RUN_DRIVER, names[0]));
	LIST_EACH (const char, device, plan->gpu.devices)
		plan_mount(&shown, MOUNT_READ_ONLY, device, device);
	LIST_EACH (const char, fact, plan->gpu.facts)
		if (!plan->shows_sys)
			plan_mount(&shown, MOUNT_READ_ONLY, fact, fact);
	return shown.mounts;
}

/* It has all of the host's names, also those for GL and EGL, which no header of a box declares. */
int gpu_write_stand_in(const char *run_folder, const char *name, const char *file,
		       struct error *err)
{
	const struct gpu_library *library = gpu_library_of(name);
	const char *folder = path_join(run_folder, RUN_STAND_INS), *symbol;
	struct list names = {0};
	struct elf_file native;
	size_t size;

	if (!library)
		return 0;
	elf_file_map(&native, file);
	for (struct elf_symbols all = elf_file_symbols(&native, ".dynsym");
	     elf_symbols_next_function(&all, &symbol);)
		list_add(&names, symbol);

	const void *data =
		stub_build(equal(library->stem, DRIVER_STEM) ? STUB_DRIVER : STUB_NVML,
			   arch_named("aarch64"), &names, LIBRARY_ROOM + 8 * names.count, &size);

	elf_file_close(&native);
	if ((mkdir(folder, 0755) < 0 && errno != EEXIST) ||
	    file_replace(path_join(folder, name), data, size, 0444) < 0)
		return fail_errno(err, "cannot write in %s", folder);
	return 0;
}

/* An unconfined run has no mounts, and sees the host's devices. */
int gpu_provide(struct sandbox *sandbox, struct error *err)
{
	const char *folder = path_join(sandbox->run_folder, RUN_DRIVER);

	for (char **each = list_argv(&sandbox->plan->gpu.libraries); *each; each += 2) {
		const char *shown = path_join(folder, each[0]);

		if (sandbox->plan->is_unconfined &&
		    ((mkdir(folder, 0755) < 0 && errno != EEXIST) || symlink(each[1], shown) < 0))
			return fail_errno(err, "cannot write in %s", folder);
		if (gpu_write_stand_in(sandbox->run_folder, each[0],
				       sandbox->modes.namespaces ? shown : each[1], err) < 0)
			return -1;
	}
	return 0;
}
