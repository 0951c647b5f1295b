/* The glue through which --gpu forwards a library to wrappers/gpu. */
#include "base/digest.h"
#include "twins/gpu/libraries.h"
#include "wrappers/gpu/protocol.h"
#include "wrappers/protocol/tools.h"

struct writer {
	const struct assembly *assembly;
	const struct library *library;
	struct glue head;
	struct list signatures; /* by their names */
	struct list functions, types, texts, refusals;
	size_t text_size;
};

static glue_text add_text(struct writer *writer, const char *text)
{
	size_t offset = writer->text_size;

	if (!text)
		return 0;
	list_add(&writer->texts, text);
	writer->text_size += strlen(text) + 1;
	return (glue_text)offset;
}

static struct elf_file map_inside(const struct assembly *assembly, const char *path)
{
	char resolved[PATH_MAX];
	struct elf_file file = {0};

	if (inroot_resolve(assembly->root, path, resolved) == 0)
		elf_file_map(&file, path_join(assembly->folder, resolved));
	return file;
}

/* For a program that gives each thread a default stream of its own, the headers rename a function
 * and leave its type. nvJitLink's add the release, as in __nvJitLinkCreate_13_0. */
static const char *plain_form(const char *name)
{
	if (text_matches(name, "__nvJitLink*_1[0-9]_[0-9]"))
		return text_before(name + 2, "_");
	return text_matches(name, "*_ptsz|*_ptds") ? text_copy(name, strlen(name) - 5) : name;
}

static int compare_signatures(const void *one, const void *other)
{
	return strcmp((*(struct signature *const *)one)->name,
		      (*(struct signature *const *)other)->name);
}

static void sort_signatures(struct list *signatures)
{
	qsort(list_argv(signatures), signatures->count, sizeof(void *), compare_signatures);
}

static const struct signature *signature_of(const struct list *signatures, const char *name)
{
	const struct signature *wanted = &(struct signature){.name = name};
	struct signature **found = bsearch(&wanted, list_argv(signatures), signatures->count,
					   sizeof(void *), compare_signatures);

	return found			  ? *found
	       : plain_form(name) == name ? NULL
					  : signature_of(signatures, plain_form(name));
}

/* The driver's are not at hand, so they are what the headers declare. */
static struct list exports_of(const struct writer *writer)
{
	const char *path = writer->library->twin;
	struct elf_file twin = path ? map_inside(writer->assembly, path) : (struct elf_file){0};
	struct elf_symbols symbols = elf_file_symbols(&twin, ".dynsym");
	struct list names = {0};

	for (const char *name; elf_symbols_next_function(&symbols, &name);)
		if (!name[strspn(name, WORD_LETTERS)] && !text_matches(name, "_init|_fini"))
			list_add(&names, format("%s", name));
	elf_file_close(&twin);
	LIST_EACH (const struct signature, signature, writer->signatures)
		if (!path && text_matches(signature->name, "cu[A-Z]*|nvml[A-Z]*"))
			LIST_ADD(&names, signature->name, plain_form(signature->name));
	return text_set(&names);
}

static int read_library(struct writer *writer, struct list *exports, struct error *err)
{
	const struct library *library = writer->library;
	struct list undeclared = {0};

	if (library->language != ALL_IN_CXX &&
	    declarations_read(writer->assembly, library, &writer->signatures, &writer->types, err) <
		    0)
		return -1;
	sort_signatures(&writer->signatures);
	*exports = exports_of(writer);
	if (!exports->count)
		return fail(err, "--gpu: %s has no function\ncorrect that layer of twins",
			    library->twin ? library->twin : library->soname);
	LIST_EACH (const char, name, *exports)
		if (library->language != ALL_IN_C && *name != '_' &&
		    !signature_of(&writer->signatures, name))
			list_add(&undeclared, name);
	if (undeclared.count && declarations_read_cxx(writer->assembly, library, &undeclared,
						      &writer->signatures, &writer->types, err) < 0)
		return -1;
	sort_signatures(&writer->signatures);
	return 0;
}

static enum function_role role_of(const char *name)
{
	if (text_matches(name, "*GetExportTable*"))
		return ROLE_PRIVATE;
	if (text_matches(name, "cuGetProcAddress*|cudaGetDriverEntryPointByVersion*"))
		return ROLE_LOOKUP_BY_VERSION;
	return text_matches(name, "cudaGetDriverEntryPoint*") ? ROLE_LOOKUP : ROLE_PLAIN;
}

/* `signature` may be NULL. */
static void add_function(struct writer *writer, const char *name, const struct signature *signature,
			 uint32_t version)
{
	const char *refusal = signature ? signature->refusal : UNDECLARED;

	list_add(&writer->functions,
		 MAKE(struct glue_function, add_text(writer, name), add_text(writer, refusal),
		      signature ? signature->types : (struct glue_span){0}, role_of(name),
		      version));
	if (refusal && !version)
		list_add(&writer->refusals, format("%s: %s\n", name, refusal));
}

/* PFN_cuMemAlloc_v3020 is the type of what a lookup of cuMemAlloc gives from release 3.2 on. */
static void add_lookup_forms(struct writer *writer)
{
	LIST_EACH (const struct signature, signature, writer->signatures) {
		const char *name = after_prefix(plain_form(signature->name), "PFN_");
		const char *mark = name ? strrchr(name, '_') : NULL;
		uint64_t version;

		if (!mark || mark[1] != 'v' || !parse_number(mark + 2, INT_MAX, &version))
			continue;
		add_function(writer, text_copy(name, (size_t)(mark - name)), signature,
			     (uint32_t)version);
		if (version > writer->head.newest_version)
			writer->head.newest_version = (uint32_t)version;
	}
}

static int place(const struct assembly *assembly, const char *path, const void *data, size_t size,
		 struct error *err)
{
	const struct product product = {path, .name = digest_of(data, size)};
	const char *kept = path_join(assembly->cache, product.name);
	const struct timespec never[2] = {0};
	struct list products = {0};

	if (!path_exists(kept) &&
	    (file_replace(kept, data, size, 0644) < 0 || utimensat(AT_FDCWD, kept, never, 0) < 0))
		return fail_errno(err, "cannot write %s", kept);
	list_add(&products, &product);
	return products_place(assembly, &products, err);
}

/* The target's own build of a library that has a twin, wherever the loader finds it. */
static struct elf_file map_original(const struct assembly *assembly, const struct library *library)
{
	const char *sysroot = assembly->box->sysroot;
	const char *const folders[] = {
		path_join(library->toolkit, "lib"), path_join(library->toolkit, "lib64"),
		format("%s/usr/local/lib", sysroot), format("%s/usr/lib", sysroot),
		format("%s/usr/lib/%s", sysroot, assembly->box->arch->triplet)};
	struct elf_file file = {0};

	TABLE_EACH (folder, folders)
		if (!file.data && library->twin)
			file = map_inside(assembly, path_join(*folder, library->soname));
	return file;
}

/* A box that only runs tests need not hold the target's build. It gets a file with the same names,
 * and room for the bridge's jumps. A symbol's version is the library's name, as in NVIDIA's. */
static int add_stand_in(const struct writer *writer, const struct list *exports,
			struct elf_file *file, struct error *err)
{
	const struct library *library = writer->library;
	struct list lines = {0};
	const char *output;

	list_add(&lines, format(".section .note.GNU-stack, \"\"; .text; .skip %d\n", LIBRARY_ROOM));
	LIST_EACH (const char, name, *exports)
		list_add(&lines,
			 format(".global %1$s; .type %1$s, %%function; %1$s: .skip 8\n", name));
	if (library_compile(
		    writer->assembly, library,
		    format("-x assembler -shared -nostdlib -Wl,--default-symver,-soname,%s %s -o",
			   library->soname, PRODUCT_INPUT),
		    text_join(&lines, ""), &output, err) < 0)
		return -1;
	if (!elf_file_map(file, output))
		return fail_errno(err, "cannot read %s", output);
	return place(writer->assembly, format("%s/lib/%s", library->toolkit, library->soname),
		     file->data, file->size, err);
}

/* As CUDART_VERSION has it, or 0. */
static uint32_t release_of(const struct writer *writer)
{
	const char *header =
		inroot_read(writer->assembly->root,
			    format("%s/include/cuda_runtime_api.h", writer->library->toolkit));
	const char *found = header ? strstr(header, "#define CUDART_VERSION") : NULL;

	return found ? (uint32_t)strtoul(found + strlen("#define CUDART_VERSION"), NULL, 10) : 0;
}

static char *append_all(char *end, const struct list *items, size_t size)
{
	LIST_EACH (const void, item, *items)
		end = mempcpy(end, item, size);
	return end;
}

static int write_glue(struct writer *writer, struct error *err)
{
	const char *refusals = text_join(&writer->refusals, ""), *stem = writer->library->stem;
	struct glue *head = &writer->head;

	head->twin = add_text(writer, writer->library->twin);
	head->function_count = (uint32_t)writer->functions.count;
	head->type_count = (uint32_t)writer->types.count;

	size_t size = sizeof(*head) + head->function_count * sizeof(struct glue_function) +
		      head->type_count * sizeof(struct glue_type) + writer->text_size;
	char *data = allocate(size), *end = mempcpy(data, head, sizeof(*head));

	end = append_all(end, &writer->functions, sizeof(struct glue_function));
	end = append_all(end, &writer->types, sizeof(struct glue_type));
	LIST_EACH (const char, text, writer->texts)
		end = stpcpy(end, text) + 1;
	if (place(writer->assembly, path_join(TOOLS_GLUE, stem), data, size, err) < 0)
		return -1;
	return place(writer->assembly, path_join(TOOLS_REFUSED, stem), refusals, strlen(refusals),
		     err);
}

static int add_library(const struct assembly *assembly, const struct library *library,
		       struct error *err)
{
	struct writer writer = {.assembly = assembly, .library = library};
	struct list exports = {0};

	add_text(&writer, "");
	if (library->preamble && read_library(&writer, &exports, err) < 0)
		return -1;

	struct elf_file original = map_original(assembly, library);

	if (exports.count && library->twin && !original.data &&
	    add_stand_in(&writer, &exports, &original, err) < 0)
		return -1;
	writer.head = (struct glue){hash_of_code(&original),
				    equal(library->stem, RUNTIME_STEM) ? release_of(&writer) : 0,
				    .newest_version = release_of(&writer),
				    .export_count = (uint32_t)exports.count};
	elf_file_close(&original);
	LIST_EACH (const char, name, exports)
		add_function(&writer, name, signature_of(&writer.signatures, name), 0);
	if (equal(library->stem, DRIVER_STEM))
		add_lookup_forms(&writer);
	return write_glue(&writer, err);
}

int gpu_libraries_install(const struct assembly *assembly, struct error *err)
{
	struct list libraries = {0};

	if (!box_layer_in_role(assembly->box, GPU_ROLE))
		return 0;
	if (libraries_find(assembly->box, assembly->root, &libraries, err) < 0)
		return -1;
	LIST_EACH (const struct library, library, libraries)
		if (add_library(assembly, library, err) < 0)
			return -1;
	return 0;
}
