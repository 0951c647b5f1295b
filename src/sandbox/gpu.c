/* The host's GPUs, for a run with --gpu: their devices, and the driver's libraries one by one. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/internal.h"
#include "wrappers/gpu/glue.h"

int gpu_mount(const struct sandbox *sandbox, int root, struct error *err)
{
	const struct gpu_driver *driver = &sandbox->plan->gpu;
	char **libraries = list_argv(&driver->libraries);

	for (; *libraries; libraries += 2)
		if (mount_bind(root, path_join(TOOLS_RUN "/" RUN_DRIVER, libraries[0]),
			       libraries[1], true) < 0)
			return fail_errno(err, "cannot mount %s", libraries[1]);
	/* On a read-only mount a device can be written, but its mode and owner stay. */
	LIST_EACH (const char, device, &driver->devices)
		if (mount_bind(root, device, device, true) < 0)
			return fail_errno(err, "cannot mount %s", device);
	LIST_EACH (const char, fact, &driver->facts)
		if (!sandbox->plan->shows_sys && mount_bind(root, fact, fact, true) < 0)
			return fail_errno(err, "cannot mount %s", fact);
	return 0;
}

int gpu_provide(struct sandbox *sandbox, struct error *err)
{
	const char *folder = path_join(sandbox->run_folder, RUN_DRIVER);
	char **libraries = list_argv(&sandbox->plan->gpu.libraries);

	if (sandbox->modes.namespaces || !*libraries)
		return 0;
	if (mkdir(folder, 0755) < 0)
		return fail_errno(err, "cannot make %s", folder);
	for (; *libraries; libraries += 2)
		if (symlink(libraries[1], path_join(folder, libraries[0])) < 0)
			return fail_errno(err, "cannot write in %s", folder);
	return 0;
}
