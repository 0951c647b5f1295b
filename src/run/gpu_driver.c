#include "run/planning.h"

#include "wrappers/protocol/gpu_glue.h"

#define DRIVER_VARIABLE "CROSSBOX_GPU_DRIVER"
#define DRIVER_LIBRARY "libcuda.so.1"
#define USUAL_FOLDERS "/usr/local/nvidia/lib64:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib"
/* With the compilers that it loads for PTX. */
#define LIBRARIES                                                                                  \
	"libcuda.so.1|libnvidia-ml.so.1|libnvidia-ptxjitcompiler.so.*|libnvidia-nvvm*.so.*|"       \
	"libnvidia-gpucomp.so.*|libnvidia-tileiras.so.*"
#define DEVICES "nvidiactl|nvidia-uvm|nvidia[0-9]*|nvidia-caps"
#define CONTROL_DEVICE "/dev/nvidiactl"

static bool has_driver(const char *folder)
{
	struct program program;

	return *folder == '/' && !text_matches(folder, "*/stubs|*/stubs/") &&
	       program_read_at(AT_FDCWD, path_join(folder, DRIVER_LIBRARY), &program) == 0 &&
	       program.machine == EM_X86_64;
}

/* In the loader's order. Its cache holds each path as a string. */
static const char *search_driver(void)
{
	struct list folders = text_split(getenv("LD_LIBRARY_PATH"), ":");
	size_t size = 0;
	const char *cache = file_read(AT_FDCWD, "/etc/ld.so.cache", 1 << 26, &size);

	for (const char *at = cache; cache && at < cache + size; at += strlen(at) + 1)
		if (has_suffix(at, "/" DRIVER_LIBRARY))
			list_add(&folders, path_folder(at));
	list_append(&folders, text_split(USUAL_FOLDERS, ":"));
	LIST_EACH (const char, folder, folders)
		if (has_driver(folder))
			return folder;
	return NULL;
}

static void add_libraries(struct gpu_driver *driver, const char *folder)
{
	LIST_EACH (const char, name, tree_names(AT_FDCWD, folder))
		if (text_matches(name, LIBRARIES) && !text_in(&driver->libraries, name) &&
		    path_exists(path_absolute(path_join(folder, name))))
			LIST_ADD(&driver->libraries, name, path_absolute(path_join(folder, name)));
}

static void add_program(struct gpu_driver *driver, const char *folder)
{
	const char *path = getenv("PATH");
	const char *found =
		path_search(SMI_PROGRAM, format("%1$s:%1$s/../bin:%2$s", folder, path ? path : ""));

	if (found)
		LIST_ADD(&driver->libraries, SMI_PROGRAM, path_absolute(found));
}

static void add_devices(struct gpu_driver *driver)
{
	static const char *const facts[] = {"/sys/module/nvidia/initstate",
					    "/sys/module/nvidia_uvm/initstate"};

	LIST_EACH (const char, name, tree_names(AT_FDCWD, "/dev"))
		if (text_matches(name, DEVICES))
			list_add(&driver->devices, path_join("/dev", name));
	TABLE_EACH (fact, facts)
		if (path_exists(*fact))
			list_add(&driver->facts, *fact);
}

static int check_devices(const struct gpu_driver *driver, const char *folder, struct error *err)
{
	if (!text_in(&driver->devices, CONTROL_DEVICE))
		return fail(err,
			    "--gpu: NVIDIA's driver is in %s, but there is no " CONTROL_DEVICE "\n"
			    "run nvidia-smi once to load it; a container needs `--gpus all`",
			    folder);
	if (!text_in(&driver->devices, "/dev/nvidia-uvm"))
		return fail(err, "--gpu: there is no /dev/nvidia-uvm, and a box cannot make it\n"
				 "run `nvidia-modprobe -u -c 0` once");
	if (access(CONTROL_DEVICE, R_OK | W_OK) == 0)
		return 0;
	return fail_errno(err, "--gpu: cannot use " CONTROL_DEVICE "\njoin the group that owns it");
}

int gpu_find_driver(struct gpu_driver *driver, struct error *err)
{
	const char *given = getenv(DRIVER_VARIABLE), *named = given ? format("%s", given) : NULL;

	*driver = (struct gpu_driver){0};
	if (equal(named, "none"))
		return 0;
	if (named && *named && !has_driver(path_absolute(named)))
		return fail(err,
			    DRIVER_VARIABLE
			    ": %s has no " DRIVER_LIBRARY " for x86_64\n"
			    "name the folder of the driver's libraries, or unset it",
			    named);

	const char *folder = named && *named ? path_absolute(named) : search_driver();

	if (!folder)
		return fail(err,
			    "--gpu: this machine has no driver for an NVIDIA GPU: " DRIVER_LIBRARY
			    " is not found\ninstall it, or name its folder in " DRIVER_VARIABLE
			    "; a container needs `--gpus all`");

	const char *file = path_absolute(path_join(folder, DRIVER_LIBRARY));

	/* A build's runtime looks again, from another folder. */
	if (named && *named)
		setenv(DRIVER_VARIABLE, folder, 1);
	if (text_matches(path_base(file), "libcuda.so.[1-9][0-9][0-9].*"))
		driver->version = after_prefix(path_base(file), "libcuda.so.");
	add_libraries(driver, folder);
	add_libraries(driver, path_folder(file));
	add_program(driver, folder);
	add_devices(driver);
	/* Whoever names a driver knows what it needs. */
	return named && *named ? 0 : check_devices(driver, folder, err);
}

int gpu_check_box(const struct gpu_driver *driver, const char *root, struct error *err)
{
	/* Any later driver runs every minor release. */
	static const struct {
		uint32_t release;
		const char *oldest;
	} needs[] = {{13, "580"}, {12, "525"}, {11, "450"}};
	struct glue runtime;

	if (!path_exists(path_join(root, TOOLS_BRIDGE)))
		return fail(err, "--gpu: this image was exported without the GPU's libraries\n"
				 "give `crossbox export` the option --with " GPU_WORD);
	if (!driver->version ||
	    !glue_read_head(path_join(root, TOOLS_GLUE "/" RUNTIME_STEM), &runtime))
		return 0;
	TABLE_EACH (need, needs)
		if (runtime.release / 1000 == need->release &&
		    strcmp(driver->version, need->oldest) < 0)
			return fail(
				err,
				"--gpu: the driver is release %s, and CUDA %u needs %s or later\n"
				"upgrade the driver, or build in the box of an older toolkit",
				driver->version, need->release, need->oldest);
	return 0;
}
