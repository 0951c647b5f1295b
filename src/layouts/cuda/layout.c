#include "layouts/cuda/layout.h"

#define DRIVER_HEADERS "cuda.h|cudaGL.h|cudaEGL.h|cudaVDPAU.h|cudaProfiler.h"

/* NVIDIA's names below targets/. CMake's FindCUDA knows only the second. */
static const struct target {
	const char *arch, *name, *alias;
} targets[] = {
	{"aarch64", "sbsa-linux", "aarch64-linux"},
	{"x86_64", "x86_64-linux", NULL},
	{"ppc64le", "ppc64le-linux", NULL},
};

/* Makes `path` a link to the real folder `real`. NVIDIA's installer has them the other way
 * round, and then they change places. */
static int alias_folder(const struct editor *tree, const char *path, const char *real,
			struct error *err)
{
	if (edit_is_real_folder(tree, path)) {
		if (!edit_is_real_folder(tree, real) && edit_remove(tree, real, err) < 0)
			return -1;
		if (edit_move(tree, path, real, err) < 0)
			return -1;
	}
	if (!edit_exists(tree, real))
		return 0;
	return edit_remove(tree, path, err) < 0 ? -1 : edit_link(tree, path, real, err);
}

static int link_target(const struct editor *tree, const struct target *target, struct error *err)
{
	const char *folder = path_join("targets", target->name);

	if (alias_folder(tree, path_join(folder, "include"), "include", err) < 0 ||
	    alias_folder(tree, path_join(folder, "lib"), "lib", err) < 0)
		return -1;
	if (!target->alias || !edit_exists(tree, folder))
		return 0;
	return edit_link(tree, path_join("targets", target->alias), folder, err);
}

static int link_folders(const struct editor *tree, const struct arch *arch, struct error *err)
{
	TABLE_EACH (target, targets)
		if (equal(target->arch, arch->name) && link_target(tree, target, err) < 0)
			return -1;
	return alias_folder(tree, "lib64", "lib", err);
}

/* libcudart.so for libcudart.so.13. The shortest name sorts first, and so it is the one. */
static int link_libraries(const struct editor *tree, const char *folder, struct error *err)
{
	LIST_EACH (const char, name, inroot_names(tree->root, path_join(tree->place, folder))) {
		if (!text_matches(name, "lib*.so.[0-9]*"))
			continue;

		const char *plain = text_copy(name, (size_t)(strstr(name, ".so.") + 3 - name));

		if (edit_link(tree, path_join(folder, plain), path_join(folder, name), err) < 0)
			return -1;
	}
	return 0;
}

/* The wheels have libnvvm beside the other libraries. */
static int link_nvvm(const struct editor *tree, struct error *err)
{
	LIST_EACH (const char, name, inroot_names(tree->root, "lib"))
		if (after_prefix(name, "libnvvm.so") &&
		    edit_link(tree, path_join("nvvm/lib64", name), path_join("lib", name), err) < 0)
			return -1;
	return 0;
}

static int write_driver_stub(const struct editor *tree, const struct arch *arch, struct error *err)
{
	struct list names = {0};
	size_t size = 0;

	LIST_EACH (const char, header, inroot_names(tree->root, "include")) {
		const char *text = text_matches(header, DRIVER_HEADERS)
					   ? edit_read(tree, path_join("include", header))
					   : NULL;

		if (text)
			driver_api_scan(text, &names);
	}

	const void *stub =
		text_in(&names, "cuInit") ? stub_build(STUB_DRIVER, arch, &names, 0, &size) : NULL;

	return stub ? edit_data(tree, "lib/stubs/libcuda.so", stub, size, err) : 0;
}

static int write_nvml_stub(const struct editor *tree, const struct arch *arch, struct error *err)
{
	const char *header = edit_read(tree, "include/nvml.h");
	struct list names = {0};
	size_t size = 0;

	nvml_api_scan(header ? header : "", &names);

	const void *stub = names.count ? stub_build(STUB_NVML, arch, &names, 0, &size) : NULL;

	return stub ? edit_data(tree, "lib/stubs/libnvidia-ml.so", stub, size, err) : 0;
}

/* The linker looks for a library's dependency by its SONAME. */
static int link_stubs(const struct editor *tree, struct error *err)
{
	static const char *const stubs[] = {"lib/stubs/libcuda.so", "lib/stubs/libnvidia-ml.so"};

	TABLE_EACH (stub, stubs)
		if (edit_exists(tree, *stub) &&
		    edit_link(tree, format("%s.1", *stub), *stub, err) < 0)
			return -1;
	return 0;
}

/* As CUDA_VERSION has it, or 0. */
static unsigned long release_of(const struct editor *tree)
{
	static const char marker[] = "#define CUDA_VERSION ";
	const char *header = edit_read(tree, "include/cuda.h");
	const char *found = header ? strstr(header, marker) : NULL;

	return found ? strtoul(found + strlen(marker), NULL, 10) : 0;
}

/* Only the layer with cuda.h writes these, so that an add-on cannot contradict it. */
static int write_descriptions(const struct editor *tree, struct error *err)
{
	unsigned long number = release_of(tree);

	if (!number)
		return 0;

	const char *version = format("%lu.%lu.0", number / 1000, number % 1000 / 10);
	const char *json = format("{\n   \"cuda\" : {\n      \"name\" : \"CUDA SDK\",\n"
				  "      \"version\" : \"%s\"\n   }\n}\n",
				  version);

	if (edit_text(tree, "version.txt", format("CUDA Version %s\n", version), err) < 0 ||
	    edit_text(tree, "version.json", json, err) < 0)
		return -1;
	/* For a box to link into /etc/ld.so.conf.d, which the linker reads too. */
	return edit_text(tree, "ld.so.conf", "/usr/local/cuda/lib64\n", err);
}

int layout_cuda(const struct editor *tree, const struct arch *arch, struct error *err)
{
	if (debian_cuda_gather(tree, arch, err) < 0)
		return -1;
	/* Twice: the first gathers the folders, and the stub may be all that there is in lib. */
	if (link_folders(tree, arch, err) < 0 || write_driver_stub(tree, arch, err) < 0 ||
	    write_nvml_stub(tree, arch, err) < 0 || link_folders(tree, arch, err) < 0)
		return -1;
	if (link_libraries(tree, "lib", err) < 0 || link_libraries(tree, "nvvm/lib64", err) < 0 ||
	    link_nvvm(tree, err) < 0 || link_stubs(tree, err) < 0)
		return -1;
	return write_descriptions(tree, err);
}

/* The folders of lib that are named after a CUDA release. */
static struct list release_folders(const struct editor *tree)
{
	struct list folders = {0};

	LIST_EACH (const char, name, inroot_names(tree->root, path_join(tree->place, "lib")))
		if (text_matches(name, "[1-9][0-9]|[1-9][0-9].[0-9]"))
			list_add(&folders, name);
	return folders;
}

static int link_release(const struct editor *tree, const char *release, struct error *err)
{
	const char *folder = path_join("lib", release);

	LIST_EACH (const char, name, inroot_names(tree->root, path_join(tree->place, folder)))
		if (edit_link(tree, path_join("lib", name), path_join(folder, name), err) < 0)
			return -1;
	return link_libraries(tree, "lib", err);
}

static int choose_release(const struct editor *tree, struct error *err)
{
	struct list folders = release_folders(tree);
	unsigned long number = folders.count ? release_of(tree) : 0;
	const char *major = format("%lu", number / 1000);
	const char *exact = format("%s.%lu", major, number % 1000 / 10);

	if (!number)
		return 0;
	if (text_in(&folders, exact) || text_in(&folders, major))
		return link_release(tree, text_in(&folders, exact) ? exact : major, err);
	notice("%s has folders of libraries for CUDA %s, and none for the box's %s; builds will not find them",
	       path_join(tree->place, "lib"), text_join(&folders, ", "), exact);
	return 0;
}

int layout_cuda_complete(const struct box *box, int root, struct error *err)
{
	struct list done = {0};

	LIST_EACH (const struct layer, layer, box->layers) {
		const struct editor tree = {root, layer->mount, .keeps_entries = true,
					    .what = "the toolkit's layout"};

		if (layer->is_private || !equal(layer_text(layer, "layout"), "cuda") ||
		    text_in(&done, layer->mount))
			continue;
		list_add(&done, layer->mount);
		if (choose_release(&tree, err) < 0)
			return -1;
	}
	return 0;
}
