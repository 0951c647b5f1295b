#include "twins/gpu/libraries.h"

#include "box/places.h"

#define USUAL_TOOLKIT "/usr/local/cuda"
#define LAUNCH_HEADER "cuda-launch.h"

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

static struct library *library_named(const char *soname, const char *twin, const char *toolkit)
{
	char *stem = allocate(NAME_MAX + 1);

	gpu_library_stem(soname, stem);
	return MAKE(struct library, soname, stem, twin, .toolkit = toolkit);
}

static void add_row(int root, const struct gpu_library *row, struct library *library,
		    struct list *libraries)
{
	struct list headers = text_split(row->headers, " ");

	if (row->kind == LIBRARY_REFUSED ||
	    (headers.count && !inroot_exists(root, format("%s/include/%s", library->toolkit,
							  (const char *)headers.items[0]))))
		return;
	library->language = row->language;
	library->preamble = headers.count ? preamble_of(row->defines, &headers) : NULL;
	list_add(libraries, library);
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
		struct library *library = library_named(name, path_join(folder, name), toolkit);
		const struct gpu_library *row = gpu_library_of(name);

		if (!text_matches(name, "lib*.so.[0-9]*") || has_shorter_name(&names, name))
			continue;
		if (own.count) {
			library->preamble = preamble_of(NULL, &own);
			list_add(libraries, library);
		} else if (row && row->kind != LIBRARY_OF_DRIVER) {
			add_row(root, row, library, libraries);
		}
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
		if (equal(library->stem, RUNTIME_STEM))
			library->preamble = format("%s%s", library->preamble, text);
	return 0;
}

static int check_unique(const struct list *libraries, struct error *err)
{
	LIST_EACH (const struct library, library, *libraries)
		LIST_EACH (const struct library, other, *libraries)
			if (other != library && equal(other->stem, library->stem))
				return fail(err,
					    "--gpu: the box has two twins of %s: %s and %s\n"
					    "keep the library in one layer",
					    library->soname, library->twin, other->twin);
	return 0;
}

int libraries_find(const struct box *box, int root, struct list *libraries, struct error *err)
{
	const char *toolkit = toolkit_of(box);
	const struct gpu_library *row;

	for (size_t i = 0; (row = gpu_library_at(i)); i++)
		if (row->kind == LIBRARY_OF_DRIVER)
			add_row(root, row,
				library_named(format("%s.so.1", row->stem), NULL, toolkit),
				libraries);
	LIST_EACH (const struct layer, layer, box->layers) {
		if (!equal(layer_text(layer, "role"), GPU_ROLE))
			continue;
		add_folder(root, layer, layer_place(layer), toolkit, libraries);
		add_folder(root, layer, path_join(layer_place(layer), "lib"), toolkit, libraries);
	}
	return check_unique(libraries, err) < 0 ? -1 : add_launch_header(libraries, err);
}
