#include "twins/gpu/libraries.h"

#include "box/places.h"

#define USUAL_TOOLKIT "/usr/local/cuda"
#define LAUNCH_HEADER "cuda-launch.h"

/* The first header has to be there. -NAME forgets a macro, by which one header refuses another.
 * __CUDA_API_VERSION_INTERNAL adds the older forms of functions, which programs from older toolkits
 * call.
 *
 * NVRTC has no row. It needs no GPU, and its x86_64 build compiles for an x86 program: with a
 * signed char, and that machine's C++ ABI. */
static const struct row {
	const char *name, *headers, *defines, *exports;
} rows[] = {
	{"libcuda.so.1", "cuda.h cudaProfiler.h cudaTypedefs.h cudaProfilerTypedefs.h",
	 "__CUDA_API_VERSION_INTERNAL", "cu[A-Z]*"},
	{"libnvidia-ml.so.1", "nvml.h", "NVML_NO_UNVERSIONED_FUNC_DEFS", "nvml[A-Z]*"},
	{"libcudart.so.", "cuda_runtime_api.h cuda_profiler_api.h",
	 .defines = "__CUDA_API_VERSION_INTERNAL"},
	{"libcublas.so.", .headers = "cublas.h -CUBLAS_H_ cublasXt.h"},
	{"libcublasLt.so.", .headers = "cublasLt.h"},
	{"libcufft.so.", .headers = "cufft.h cufftXt.h"},
	{"libcufftw.so.", .headers = "cufftw.h"},
	{"libcurand.so.", .headers = "curand.h"},
	{"libcusparse.so.", .headers = "cusparse.h"},
	{"libcusolver.so.",
	 .headers = "cusolverDn.h cusolverSp.h cusolverRf.h cusolverSp_LOWLEVEL_PREVIEW.h"},
	{"libcusolverMg.so.", .headers = "cusolverMg.h"},
};

static const char *preamble_of(const char *defines, const struct list *headers)
{
	struct list lines = {0};

	LIST_EACH (const char, macro, text_split(defines, " "))
		list_add(&lines, format("#define %s\n", macro));
	LIST_EACH (const char, header, *headers) {
		if (*header == '-')
			list_add(&lines, format("#undef %s\n", header + 1));
		else if (header == headers->items[0])
			list_add(&lines, format("#include <%s>\n", header));
		else
			list_add(&lines,
				 format("#if __has_include(<%1$s>)\n#include <%1$s>\n#endif\n",
					header));
	}
	return text_join(&lines, "");
}

static void add_row(int root, const struct row *row, struct library library, struct list *libraries)
{
	struct list headers = text_split(row->headers, " ");

	if (!inroot_exists(
		    root, format("%s/include/%s", library.toolkit, (const char *)headers.items[0])))
		return;
	library.exports = row->exports;
	library.preamble = preamble_of(row->defines, &headers);
	list_add(libraries, COPY(&library));
}

/* Of libcudart.so.13 and libcudart.so.13.0.96, programs ask for the first. */
static bool has_shorter_name(const struct list *names, const char *name)
{
	const char *shorter = text_copy(name, (size_t)(strrchr(name, '.') - name));

	if (!strstr(shorter, ".so."))
		return false;
	return text_in(names, shorter) || has_shorter_name(names, shorter);
}

static void add_folder(int root, const struct layer *layer, const char *folder, const char *toolkit,
		       struct list *libraries)
{
	struct list names = inroot_names(root, folder), own = layer_words(layer, "headers");

	LIST_EACH (const char, name, names) {
		struct library library = {name, path_join(folder, name), .toolkit = toolkit};

		if (!text_matches(name, "lib*.so.[0-9]*") || has_shorter_name(&names, name))
			continue;
		if (own.count) {
			library.preamble = preamble_of(NULL, &own);
			list_add(libraries, COPY(&library));
		}
		TABLE_EACH (row, rows)
			if (!own.count && !row->exports && after_prefix(name, row->name))
				add_row(root, row, library, libraries);
	}
}

static const char *toolkit_of(const struct box *box)
{
	LIST_EACH (const struct layer, layer, box->layers)
		if (!layer->is_private && equal(layer_text(layer, "layout"), "cuda"))
			return layer->mount;
	return format("%s" USUAL_TOOLKIT, box->sysroot);
}

static int add_launch_header(struct list *libraries, struct error *err)
{
	const char *text = file_read_text(installed_data(LAUNCH_HEADER), 1 << 20);

	if (!text)
		return fail(err, "cannot read %s\ninstall the whole of crossbox",
			    installed_data(LAUNCH_HEADER));
	LIST_EACH (struct library, library, *libraries)
		if (after_prefix(library->soname, "libcudart."))
			library->preamble = format("%s%s", library->preamble, text);
	return 0;
}

static int check_unique(const struct list *libraries, struct error *err)
{
	LIST_EACH (const struct library, library, *libraries)
		LIST_EACH (const struct library, other, *libraries)
			if (other != library && equal(other->soname, library->soname))
				return fail(err,
					    "--gpu: the box has two twins of %s: %s and %s\n"
					    "keep the library in one layer",
					    library->soname, library->twin, other->twin);
	return 0;
}

int libraries_find(const struct box *box, int root, struct list *libraries, struct error *err)
{
	const char *toolkit = toolkit_of(box);

	TABLE_EACH (row, rows)
		if (row->exports)
			add_row(root, row, (struct library){row->name, .toolkit = toolkit},
				libraries);
	LIST_EACH (const struct layer, layer, box->layers) {
		if (!equal(layer_text(layer, "role"), GPU_ROLE))
			continue;
		add_folder(root, layer, layer_place(layer), toolkit, libraries);
		add_folder(root, layer, path_join(layer_place(layer), "lib"), toolkit, libraries);
	}
	if (!libraries->count)
		return fail(
			err,
			"--gpu: %s has no CUDA toolkit in %s, whose headers say how to call the GPU\n"
			"take a box such as " DEFAULT_BOX " or manylinux_2_28-" DEFAULT_BOX,
			box->name, toolkit);
	return check_unique(libraries, err) < 0 ? -1 : add_launch_header(libraries, err);
}
