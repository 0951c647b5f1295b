#include <stdlib.h>

#include "base/edit.h"
#include "base/path.h"
#include "base/text.h"
#include "cuda/debian.h"
#include "cuda/driver_api.h"
#include "cuda/layouts.h"
#include "cuda/stub.h"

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
static int alias_folder(int root, const char *path, const char *real, struct error *err)
{
	const char *target = real;

	if (edit_is_real_folder(root, path) &&
	    ((!edit_is_real_folder(root, real) && edit_remove(root, real, err) < 0) ||
	     edit_move(root, path, real, err) < 0))
		return -1;
	if (!edit_exists(root, real))
		return 0;
	for (const char *at = path; (at = strchr(at, '/')); at++)
		target = path_join("..", target);
	return edit_remove(root, path, err) < 0 ? -1 : edit_link(root, path, target, err);
}

static int link_target(int root, const struct target *target, struct error *err)
{
	const char *folder = path_join("targets", target->name);

	if (alias_folder(root, path_join(folder, "include"), "include", err) < 0 ||
	    alias_folder(root, path_join(folder, "lib"), "lib", err) < 0)
		return -1;
	if (!target->alias || !edit_exists(root, folder))
		return 0;
	return edit_link(root, path_join("targets", target->alias), target->name, err);
}

static int link_folders(int root, const struct arch *arch, struct error *err)
{
	TABLE_EACH (target, targets)
		if (equal(target->arch, arch->name) && link_target(root, target, err) < 0)
			return -1;
	return alias_folder(root, "lib64", "lib", err);
}

/* libcudart.so for libcudart.so.13. The shortest name sorts first, and so it is the one. */
static int link_libraries(int root, const char *folder, struct error *err)
{
	struct list names = edit_names(root, folder);

	LIST_EACH (const char, name, &names) {
		if (!text_matches(name, "lib*.so.[0-9]*"))
			continue;

		const char *plain = text_copy(name, (size_t)(strstr(name, ".so.") + 3 - name));

		if (edit_link(root, path_join(folder, plain), name, err) < 0)
			return -1;
	}
	return 0;
}

/* The wheels have libnvvm beside the other libraries. */
static int link_nvvm(int root, struct error *err)
{
	struct list names = edit_names(root, "lib");

	LIST_EACH (const char, name, &names)
		if (after_prefix(name, "libnvvm.so") &&
		    edit_link(root, path_join("nvvm/lib64", name), path_join("../../lib", name),
			      err) < 0)
			return -1;
	return 0;
}

static int write_driver_stub(int root, const struct arch *arch, struct error *err)
{
	struct list headers = edit_names(root, "include"), names = {0};
	size_t size = 0;

	LIST_EACH (const char, header, &headers) {
		const char *text = text_matches(header, DRIVER_HEADERS)
					   ? edit_read(root, path_join("include", header))
					   : NULL;

		if (text)
			driver_api_scan(text, &names);
	}

	const void *stub = text_in(&names, "cuInit") ? stub_build(arch, &names, &size) : NULL;

	return stub ? edit_write(root, "lib/stubs/libcuda.so", stub, size, err) : 0;
}

/* The linker looks for a library's dependency by its SONAME. */
static int link_stubs(int root, struct error *err)
{
	static const char *const stubs[] = {"libcuda.so", "libnvidia-ml.so"};

	TABLE_EACH (stub, stubs)
		if (edit_exists(root, path_join("lib/stubs", *stub)) &&
		    edit_link(root, format("lib/stubs/%s.1", *stub), *stub, err) < 0)
			return -1;
	return 0;
}

static int write_text(int root, const char *path, const char *text, struct error *err)
{
	return edit_write(root, path, text, strlen(text), err);
}

/* Only the layer with cuda.h writes these, so that an add-on cannot contradict it. */
static int write_descriptions(int root, struct error *err)
{
	static const char marker[] = "#define CUDA_VERSION ";
	const char *header = edit_read(root, "include/cuda.h");
	const char *found = header ? strstr(header, marker) : NULL;

	if (!found)
		return 0;

	unsigned long number = strtoul(found + strlen(marker), NULL, 10);
	const char *version = format("%lu.%lu.0", number / 1000, number % 1000 / 10);
	const char *json = format("{\n   \"cuda\" : {\n      \"name\" : \"CUDA SDK\",\n"
				  "      \"version\" : \"%s\"\n   }\n}\n",
				  version);

	if (write_text(root, "version.txt", format("CUDA Version %s\n", version), err) < 0 ||
	    write_text(root, "version.json", json, err) < 0)
		return -1;
	/* For a box to link into /etc/ld.so.conf.d, which the linker reads too. */
	return write_text(root, "ld.so.conf", "/usr/local/cuda/lib64\n", err);
}

int layout_cuda(int root, const struct arch *arch, struct error *err)
{
	if (debian_cuda_gather(root, arch, err) < 0)
		return -1;
	/* Twice: the first gathers the folders, and the stub may be all that there is in lib. */
	if (link_folders(root, arch, err) < 0 || write_driver_stub(root, arch, err) < 0 ||
	    link_folders(root, arch, err) < 0)
		return -1;
	if (link_libraries(root, "lib", err) < 0 || link_libraries(root, "nvvm/lib64", err) < 0 ||
	    link_nvvm(root, err) < 0 || link_stubs(root, err) < 0)
		return -1;
	return write_descriptions(root, err);
}
