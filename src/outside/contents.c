/* Which files an outside folder has. */
#include "outside/outside.h"

#define TOOLKIT "/usr/local/cuda"

/* These get a second name with the triplet in front, for `configure --host`. */
static const char *const gnu_tools[] = {
	"gcc",	   "g++",    "cc",	   "c++",     "cpp",	 "gfortran",
	"gcc-ar",  "gcc-nm", "gcc-ranlib", "gcov",    "as",	 "ld",
	"ar",	   "ranlib", "nm",	   "strip",   "objcopy", "objdump",
	"readelf", "size",   "pkg-config", "strings", "c++filt", "addr2line",
};
static const char *const cuda_tools[] = {"nvcc",  "ptxas",     "fatbinary", "nvlink",
					 "bin2c", "cuobjdump", "nvdisasm",  "nvprune"};
/* Build systems look for the toolkit above the folder of nvcc. */
static const char *const toolkit_parts[] = {"include", "lib",	       "lib64",	     "nvvm",
					    "targets", "version.json", "version.txt"};

static void add_file(struct outside_tools *contents, const char *path, const char *text,
		     const char *target)
{
	list_add(&contents->files, MAKE(struct outside_file, path, text, target));
}

static void add_tool(struct outside_tools *contents, const char *tool, const char *triplet)
{
	LIST_EACH (const char, folder, contents->path) {
		if (!inroot_exists(contents->root, path_join(folder, tool)))
			continue;

		const char *script = outside_script(contents, tool);

		list_add(&contents->tools, tool);
		add_file(contents, path_join("bin", tool), script, NULL);
		if (triplet)
			add_file(contents, format("bin/%s-%s", triplet, tool), script, NULL);
		return;
	}
}

static void add_toolkit(struct outside_tools *contents)
{
	TABLE_EACH (tool, cuda_tools)
		add_tool(contents, *tool, NULL);
	TABLE_EACH (part, toolkit_parts) {
		const char *path = format("%s" TOOLKIT "/%s", contents->box->sysroot, *part);

		if (inroot_exists(contents->root, path))
			add_file(contents, *part, NULL, path_join(OUTSIDE_ROOT, path));
	}
}

static int check_paths(const struct launch *launch, const char *folder, struct error *err)
{
	if (strpbrk(launch->plan.view, ":;$"))
		return fail(err,
			    "outside a box, the tools cannot run from a store whose path holds "
			    "':', ';' or '$'\nset CROSSBOX_STORE to another folder");
	if (strpbrk(folder, ";\n") || strstr(folder, "'''"))
		return fail(err,
			    "a toolchain file cannot name %s\n"
			    "choose a folder without ';', a line break or three quotes in its path",
			    folder);
	return 0;
}

int outside_write(const struct launch *launch, const char *folder, struct error *err)
{
	AUTO_CLOSE int root = open(launch_root(launch), O_PATH | O_CLOEXEC);
	struct outside_tools contents = {
		launch->request, &launch->box, folder, root,
		.path = text_split(env_get(&launch->plan.box_env, "PATH"), ":")};

	if (check_paths(launch, folder, err) < 0)
		return -1;
	TABLE_EACH (tool, gnu_tools)
		add_tool(&contents, *tool, launch->box.arch->triplet);
	if (!text_in(&contents.tools, "gcc"))
		return fail(err, "%s has no gcc on its PATH\nchoose a box that has one, with --box",
			    launch->box.name);
	add_toolkit(&contents);
	add_file(&contents, OUTSIDE_ROOT, NULL, launch_root(launch));
	add_file(&contents, "bin/" OUTSIDE_RUNNER, outside_script(&contents, NULL), NULL);
	add_file(&contents, "toolchain.cmake", outside_cmake_file(&contents), NULL);
	add_file(&contents, "meson.ini", outside_meson_file(&contents), NULL);
	return outside_fill(folder, &contents.files, err);
}
