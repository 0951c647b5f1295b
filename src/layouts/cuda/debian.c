/* Debian's packages of the toolkit. */
#include "layouts/cuda/layout.h"

#define PRIVATE "lib/nvidia-cuda-toolkit"

/* The wrapper scripts, and what serves only them. */
static const char *const unwanted[] = {
	"bin/nvcc", "lib/cuda", PRIVATE "/bin/gcc", PRIVATE "/bin/g++", PRIVATE "/bin/nvcc.profile",
};

static const struct {
	const char *from, *to;
} moves[] = {
	{PRIVATE "/bin", "bin"},
	{PRIVATE "/libdevice", "nvvm/libdevice"},
	{"share/cmake", "lib/cmake"},
	{"share/doc", "licenses"},
};

/* CMake learns where the toolkit is from these variables, which `nvcc -v` prints. */
static const char profile[] =
	"TOP = $(_HERE_)/..\n"
	"CICC_PATH = $(TOP)/nvvm/bin\n"
	"NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"
	"PATH += $(TOP)/nvvm/bin:$(_HERE_):\n"
	"INCLUDES += \"-I$(TOP)/$(_TARGET_DIR_)/include\" $(_SPACE_)\n"
	"LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs\" "
	"\"-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)\"\n";

static int gather_compiler(const struct editor *tree, struct error *err)
{
	TABLE_EACH (path, unwanted)
		if (edit_remove(tree, *path, err) < 0)
			return -1;
	TABLE_EACH (move, moves)
		if (edit_move(tree, move->from, move->to, err) < 0)
			return -1;
	/* Twins are paired by the paths that programs had in their packages, so those must work. */
	if (edit_link(tree, PRIVATE "/bin", "bin", err) < 0 ||
	    edit_link(tree, "nvvm/bin/cicc", "bin/cicc", err) < 0)
		return -1;
	return edit_text(tree, "bin/nvcc.profile", profile, err);
}

/* One package holds the links for all the libraries, also for those that a box leaves out.
 * CMake would take such a link for the library. */
static int remove_dangling_links(const struct editor *tree, struct error *err)
{
	LIST_EACH (const char, name, inroot_names(tree->root, "lib")) {
		const char *path = path_join("lib", name);

		if (!edit_exists(tree, path) && edit_remove(tree, path, err) < 0)
			return -1;
	}
	return 0;
}

int debian_cuda_gather(const struct editor *tree, const struct arch *arch, struct error *err)
{
	const char *libraries = path_join("lib", arch->triplet);

	if (edit_exists(tree, "usr/" PRIVATE) || edit_exists(tree, path_join("usr", libraries)))
		return fail(err, "the toolkit lies below usr/\nadd 'subdir = usr' to the layer");
	/* Once gathered, that folder is a link to bin, and gathering again would delete nvcc. */
	if (edit_is_real_folder(tree, PRIVATE "/bin") && edit_exists(tree, PRIVATE "/bin/nvcc") &&
	    gather_compiler(tree, err) < 0)
		return -1;
	if (!edit_is_real_folder(tree, libraries))
		return 0;
	return edit_move(tree, libraries, "lib", err) < 0 ? -1 : remove_dangling_links(tree, err);
}
