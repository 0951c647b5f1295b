/* Which files a wrap folder has. */
#include "outside/wrap.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/inroot.h"
#include "base/path.h"
#include "base/text.h"
#include "outside/folder.h"
#include "outside/texts.h"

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

struct contents {
	struct wrapping wrapping;
	int root;
	struct list folders; /* of the box's PATH */
	struct list files;
};

static void add_file(struct contents *contents, struct wrap_file file)
{
	struct wrap_file *copy = NEW(struct wrap_file);

	*copy = file;
	list_add(&contents->files, copy);
}

static void add_text(struct contents *contents, const char *path, const char *text)
{
	add_file(contents, (struct wrap_file){.path = path, .text = text});
}

static bool box_has(const struct contents *contents, const char *path)
{
	AUTO_CLOSE int fd = inroot_open(contents->root, path, O_PATH, 0);

	return fd >= 0;
}

static void add_tool(struct contents *contents, const char *tool, const char *triplet)
{
	LIST_EACH (const char, folder, &contents->folders) {
		if (!box_has(contents, path_join(folder, tool)))
			continue;

		const char *script = wrap_script(&contents->wrapping, tool);

		list_add(&contents->wrapping.tools, tool);
		add_text(contents, path_join("bin", tool), script);
		if (triplet)
			add_text(contents, format("bin/%s-%s", triplet, tool), script);
		return;
	}
}

static void add_toolkit(struct contents *contents)
{
	TABLE_EACH (tool, cuda_tools)
		add_tool(contents, *tool, NULL);
	TABLE_EACH (part, toolkit_parts) {
		const char *path =
			format("%s" TOOLKIT "/%s", contents->wrapping.box->sysroot, *part);

		if (box_has(contents, path))
			add_file(contents,
				 (struct wrap_file){.path = *part,
						    .target = path_join(WRAP_ROOT, path)});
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

int wrap_write(const struct launch *launch, const char *folder, struct error *err)
{
	AUTO_CLOSE int root = open(launch_root(launch), O_PATH | O_CLOEXEC);
	struct contents contents = {
		.wrapping = {.request = launch->request, .box = &launch->box, .folder = folder},
		.root = root,
		.folders = text_split(env_get(&launch->plan.box_env, "PATH"), ":"),
	};

	if (check_paths(launch, folder, err) < 0)
		return -1;
	TABLE_EACH (tool, gnu_tools)
		add_tool(&contents, *tool, launch->box.arch->triplet);
	if (!text_in(&contents.wrapping.tools, "gcc"))
		return fail(err, "%s has no gcc on its PATH\nchoose a box that has one, with --box",
			    launch->box.name);
	add_toolkit(&contents);
	add_file(&contents, (struct wrap_file){.path = WRAP_ROOT, .target = launch_root(launch)});
	add_text(&contents, "bin/" WRAP_RUNNER, wrap_script(&contents.wrapping, NULL));
	add_text(&contents, "toolchain.cmake", wrap_cmake_file(&contents.wrapping));
	add_text(&contents, "meson.ini", wrap_meson_file(&contents.wrapping));
	return wrap_folder_fill(folder, &contents.files, err);
}
