/* What the files of an outside folder say. */
#include "box/places.h"
#include "outside/outside.h"

/* What the build systems call each tool. */
static const struct role {
	const char *tool, *cmake, *meson;
} roles[] = {
	{"gcc", "CMAKE_C_COMPILER", "c"},
	{"g++", "CMAKE_CXX_COMPILER", "cpp"},
	{"gfortran", "CMAKE_Fortran_COMPILER", "fortran"},
	{"nvcc", "CMAKE_CUDA_COMPILER", "cuda"},
	{"nvcc", NULL, "nvcc"},
	{"g++", "CMAKE_CUDA_HOST_COMPILER", NULL},
	{"ar", "CMAKE_AR", "ar"},
	{"ranlib", "CMAKE_RANLIB", "ranlib"},
	{"ld", "CMAKE_LINKER", NULL},
	{"nm", "CMAKE_NM", "nm"},
	{"strip", "CMAKE_STRIP", "strip"},
	{"objcopy", "CMAKE_OBJCOPY", "objcopy"},
	{"objdump", "CMAKE_OBJDUMP", "objdump"},
	{"readelf", "CMAKE_READELF", "readelf"},
	{"pkg-config", "PKG_CONFIG_EXECUTABLE", "pkgconfig"},
	{"pkg-config", NULL, "pkg-config"},
	{OUTSIDE_RUNNER, "CMAKE_CROSSCOMPILING_EMULATOR", "exe_wrapper"},
};

static bool has_tool(const struct outside_tools *contents, const char *tool)
{
	return equal(tool, OUTSIDE_RUNNER) || text_in(&contents->tools, tool);
}

/* The options, in a form that means the same in any folder and any environment. */
static void add_options(struct list *words, const struct request *request, const struct box *box)
{
	const struct box_choice *choice = &request->choice;

	if (choice->root)
		LIST_ADD(words, "--root", path_absolute(choice->root));
	else
		LIST_ADD(words, "--box", box->name);
	LIST_EACH (const char, name, choice->with)
		LIST_ADD(words, "--with", name);
	for (size_t i = 0; i + 1 < choice->layers.count; i += 2)
		LIST_ADD(words, "--layer", path_absolute(choice->layers.items[i]),
			 choice->layers.items[i + 1]);
	LIST_EACH (const char, setting, request->env)
		LIST_ADD(words, "--env", setting);
	if (request->exec_mode != EXEC_AUTO)
		LIST_ADD(words, "--exec", exec_mode_name(request->exec_mode));
	if (request->cpu)
		LIST_ADD(words, "--cpu", request->cpu);
	if (request->cache)
		LIST_ADD(words, "--cache",
			 is_address(request->cache) ? request->cache
						    : path_absolute(request->cache));
	if (request->cache_size)
		LIST_ADD(words, "--cache-size",
			 format("%llu", (unsigned long long)request->cache_size));
	if (request->emulate)
		list_add(words, "--emulate");
	if (choice->offline)
		list_add(words, "--offline");
}

const char *outside_script(const struct outside_tools *contents, const char *tool)
{
	struct list words = LIST_OF("wrap", OUTSIDE_CALL, contents->folder), quoted = {0};

	add_options(&words, contents->request, contents->box);
	LIST_ADD(&words, "--", tool);
	LIST_EACH (const char, word, words)
		list_add(&quoted, text_quote(word));
	return format(
		"#!/bin/sh\n" OUTSIDE_MARK "crossbox=%s\n"
		"export CROSSBOX_STORE=%s\n"
		"test -x \"$crossbox\" && exec \"$crossbox\" %s \"$@\"\n"
		"printf 'crossbox: %%s is gone, and %%s needs it\\n  %%s\\n' \"$crossbox\" \"$0\" \\\n"
		"\t'run `crossbox wrap` on its folder again' >&2\n"
		"exit 125\n",
		text_quote(installed_runner()), text_quote(store_folder()),
		text_join(&quoted, " "));
}

/* CMake keeps the paths that the compilers report, and those lie in the view. It configures
 * again when the view's table is gone, and so comes here. */
static const char cmake_view[] =
	"set(crossbox_folder \"${CMAKE_CURRENT_LIST_DIR}\")\n"
	"execute_process(COMMAND \"${crossbox_folder}/bin/" OUTSIDE_RUNNER "\" true\n"
	"  RESULT_VARIABLE crossbox_failed)\n"
	"if(crossbox_failed)\n"
	"  message(FATAL_ERROR \"crossbox: the box of ${crossbox_folder} does not run\")\n"
	"endif()\n"
	"get_filename_component(crossbox_root \"${crossbox_folder}/" OUTSIDE_ROOT "\" REALPATH)\n"
	"set(CROSSBOX_CONFIGURED_ROOT \"${crossbox_root}\" CACHE PATH \"Where the box lay\")\n"
	"if(NOT CROSSBOX_CONFIGURED_ROOT STREQUAL crossbox_root)\n"
	"  message(FATAL_ERROR \"crossbox: the box or crossbox has changed since this build folder \"\n"
	"    \"was configured\\n  configure it again with `cmake --fresh`, or remove it\")\n"
	"endif()\n"
	"set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS\n"
	"  \"${crossbox_root}" TOOLS_TABLE "\")\n";

static const char cmake_search[] = "set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)\n"
				   "set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)\n"
				   "set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)\n"
				   "set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)\n";

/* The folder has a toolkit's shape. When cross-compiling, FindCUDA takes its root only from
 * the environment. */
static const char cmake_toolkit[] =
	"set(CUDAToolkit_ROOT \"${crossbox_folder}\")\n"
	"set(CUDA_TOOLKIT_ROOT_DIR \"${crossbox_folder}\" CACHE PATH \"\")\n"
	"set(ENV{CUDA_TOOLKIT_ROOT} \"${crossbox_folder}\")\n";

const char *outside_cmake_file(const struct outside_tools *contents)
{
	struct list lines =
		LIST_OF(OUTSIDE_MARK, "set(CMAKE_SYSTEM_NAME Linux)\n",
			format("set(CMAKE_SYSTEM_PROCESSOR %s)\n\n", contents->box->arch->machine),
			cmake_view, "\n");

	TABLE_EACH (role, roles)
		if (role->cmake && has_tool(contents, role->tool))
			list_add(
				&lines,
				format("set(%s \"${crossbox_folder}/bin/%s\" CACHE FILEPATH \"\")\n",
				       role->cmake, role->tool));
	LIST_ADD(&lines,
		 format("\nlist(APPEND CMAKE_FIND_ROOT_PATH \"${crossbox_root}%s\")\n",
			contents->box->sysroot),
		 cmake_search, has_tool(contents, "nvcc") ? cmake_toolkit : NULL);
	return text_join(&lines, "");
}

const char *outside_meson_file(const struct outside_tools *contents)
{
	const struct arch *arch = contents->box->arch;
	const char *family = after_prefix(arch->machine, "arm")
				     ? "arm"
				     : text_replace(arch->machine, "64le", "64");
	/* Meson's machine files have no escapes. */
	const char *quote = strchr(contents->folder, '\'') ? "'''" : "'";
	struct list lines = LIST_OF(format(OUTSIDE_MARK
					   "[constants]\ncrossbox_folder = %s%s/%s\n\n[binaries]\n",
					   quote, contents->folder, quote));

	TABLE_EACH (role, roles)
		if (role->meson && has_tool(contents, role->tool))
			list_add(&lines, format("%s = crossbox_folder + 'bin/%s'\n", role->meson,
						role->tool));
	list_add(&lines, format("\n[properties]\nneeds_exe_wrapper = true\n"
				"sys_root = crossbox_folder + '" OUTSIDE_ROOT "%s'\n\n"
				"[host_machine]\nsystem = 'linux'\ncpu_family = '%s'\ncpu = '%s'\n"
				"endian = 'little'\n",
				contents->box->sysroot, family, arch->machine));
	return text_join(&lines, "");
}
