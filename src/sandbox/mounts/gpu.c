/* The host's GPUs, for a run with --gpu: their devices, and the driver's libraries one by one. */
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

/* An unconfined run has no mounts, and sees the host's devices. */
int gpu_provide(struct sandbox *sandbox, struct error *err)
{
	const char *folder = path_join(sandbox->run_folder, RUN_DRIVER);
	char **libraries = list_argv(&sandbox->plan->gpu.libraries);

	if (!sandbox->plan->is_unconfined || !*libraries)
		return 0;
	if (mkdir(folder, 0755) < 0)
		return fail_errno(err, "cannot make %s", folder);
	for (; *libraries; libraries += 2)
		if (symlink(libraries[1], path_join(folder, libraries[0])) < 0)
			return fail_errno(err, "cannot write in %s", folder);
	return 0;
}
