/* The stand-ins through which --gpu forwards NVIDIA's libraries to wrappers/gpu, and their glue.
 * The box's own gcc reads each library's headers twice: to list their functions, and to describe
 * the types of those. Then it makes the library's stand-in. */
#include "base/digest.h"
#include "box/keys.h"
#include "twins/gpu/libraries.h"
#include "twins/products.h"
#include "wrappers/gpu/protocol.h"
#include "wrappers/protocol/tools.h"

struct writer {
	const struct assembly *assembly;
	struct list libraries, functions, types, texts;
	size_t text_size;
	uint32_t newest_version;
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

/* Runs the box's gcc, with `source` as PRODUCT_INPUT. The last option takes the output, and *output
 * is a file of the host that holds that. */
static int compile(const struct assembly *assembly, const struct library *library,
		   const char *options, const char *source, const char **output, struct error *err)
{
	const char *sysroot = assembly->box->sysroot;
	struct list command = LIST_OF(*sysroot ? path_join(sysroot, "/usr/bin/gcc") : "gcc", "-w",
				      format("-I%s/include", library->toolkit));
	struct list products = {0};
	struct product product = {.input = source};
	struct digest digest = digest_start();

	list_append(&command, text_split(options, " "));
	digest_add_text(&digest, text_join(&command, "\n"));
	digest_add_text(&digest, source);
	LIST_EACH (const struct unpacked_layer, merged, *assembly->layers) {
		if (merged->layer->is_private)
			continue;
		digest_add_text(&digest, merged->id);
		digest_add_text(&digest, layer_digest(merged->layer, KEY_ASSEMBLE));
	}
	product.name = digest_finish(&digest);
	*output = path_join(assembly->cache, product.name);
	list_add(&products, &product);
	if (products_provide(assembly, &products, &command, NULL, err) == 0)
		return 0;
	return fail(err,
		    "--gpu: cannot make the glue for %s: %s\n"
		    "the box needs gcc, and that library's headers have to compile as C",
		    library->soname, text_before(err->text, "\n"));
}

/* gcc writes a line for each: a comment, and then as in `extern int (*name (int)) (void);`. */
static struct list declared_in(const char *file)
{
	const char *text = file_read_text(file, INT_MAX);
	struct list names = {0};

	LIST_EACH (const char, line, text_split(text, "\n")) {
		const char *at = strstr(line, "C */ extern ");

		while (at && (at = strstr(at + 1, " (")) && at[2] == '*')
			continue;

		const char *start = at;

		while (start && strchr(WORD_LETTERS, start[-1]))
			start--;
		if (start != at)
			text_add_once(&names, text_copy(start, (size_t)(at - start)));
	}
	return names;
}

/* For a program that gives each thread a default stream of its own, the headers rename a function
 * and leave its type. */
static const char *plain_form(const char *name)
{
	return text_matches(name, "*_ptsz|*_ptds") ? text_copy(name, strlen(name) - 5) : name;
}

static struct list exports_of(const struct assembly *assembly, const struct library *library,
			      const struct list *declared)
{
	struct elf_file twin =
		library->twin ? map_inside(assembly, library->twin) : (struct elf_file){0};
	struct elf_symbols symbols = elf_file_symbols(&twin, ".dynsym");
	struct list names = {0};

	for (const char *name; elf_symbols_next_function(&symbols, &name);)
		if (!name[strspn(name, WORD_LETTERS)] && !text_matches(name, "_init|_fini"))
			text_add_once(&names, format("%s", name));
	elf_file_close(&twin);
	LIST_EACH (const char, name, *declared)
		if (library->exports && text_matches(name, library->exports))
			list_add(&names, name);
	for (size_t i = 0, count = library->exports ? names.count : 0; i < count; i++)
		text_add_once(&names, plain_form(names.items[i]));
	return names;
}

static int read_library(struct writer *writer, const struct library *library, struct list *exports,
			struct list *signatures, struct error *err)
{
	struct list lines = LIST_OF(library->preamble);
	const char *output;

	if (compile(writer->assembly, library, "-x c -fsyntax-only " PRODUCT_INPUT " -aux-info",
		    library->preamble, &output, err) < 0)
		return -1;

	struct list declared = declared_in(output);

	*exports = exports_of(writer->assembly, library, &declared);
	if (!exports->count)
		return fail(err, "--gpu: %s has no function\ncorrect that layer of twins",
			    library->twin ? library->twin : library->soname);
	LIST_EACH (const char, name, declared)
		list_add(&lines,
			 format("#undef %1$s\n__typeof__(%1$s) *" POINTER_PREFIX "%1$s;", name));
	if (compile(writer->assembly, library,
		    "-x c -gdwarf-5 -fno-eliminate-unused-debug-types -shared -fPIC "
		    "-nostdlib " PRODUCT_INPUT " -o",
		    text_join(&lines, "\n"), &output, err) < 0)
		return -1;
	return signatures_read(output, signatures, &writer->types, err);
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
static struct glue_function *add_function(struct writer *writer, const char *name,
					  const struct signature *signature)
{
	struct glue_function *function = NEW(struct glue_function);

	*function = (struct glue_function){
		.name = add_text(writer, name),
		.refusal = add_text(writer, signature ? signature->refusal
						      : "no public header of the box declares it"),
		.library = (uint32_t)writer->libraries.count,
		.role = role_of(name),
	};
	if (signature)
		function->signature = signature->types;
	list_add(&writer->functions, function);
	return function;
}

static const struct signature *signature_of(const struct list *signatures, const char *name)
{
	LIST_EACH (const struct signature, signature, *signatures)
		if (equal(signature->name, name))
			return signature;
	return plain_form(name) == name ? NULL : signature_of(signatures, plain_form(name));
}

/* PFN_cuMemAlloc_v3020 is the type of what a lookup of cuMemAlloc gives from release 3.2 on. */
static void add_lookup_forms(struct writer *writer, const struct list *signatures)
{
	LIST_EACH (const struct signature, signature, *signatures) {
		const char *name = after_prefix(plain_form(signature->name), "PFN_");
		const char *mark = name ? strrchr(name, '_') : NULL;
		uint64_t version;

		if (!mark || mark[1] != 'v' || !parse_number(mark + 2, INT_MAX, &version))
			continue;
		add_function(writer, text_copy(name, (size_t)(mark - name)), signature)->version =
			(uint32_t)version;
		if (version > writer->newest_version)
			writer->newest_version = (uint32_t)version;
	}
}

/* That archive holds one object. */
static uint32_t static_size_of(const struct elf_file *archive, const char *name)
{
	const unsigned char *start =
		archive->data ? memmem(archive->data, archive->size, ELFMAG, SELFMAG) : NULL;
	struct elf_file object;

	if (!start ||
	    !elf_file_over(&object, start, archive->size - (size_t)(start - archive->data)))
		return 0;

	const Elf64_Sym *symbol = elf_file_function(&object, ".symtab", name);

	return symbol ? (uint32_t)symbol->st_size : 0;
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

static int place_file(const struct assembly *assembly, const char *path, const char *file,
		      struct error *err)
{
	size_t size;
	const char *data = file_read(AT_FDCWD, file, INT_MAX, &size);

	return data ? place(assembly, path, data, size, err)
		    : fail_errno(err, "cannot read %s", file);
}

/* Each function is a number and a jump. Its symbol's version is the library's name, as in NVIDIA's.
 */
static int make_stand_in(const struct writer *writer, const struct library *library,
			 const struct list *exports, size_t first, const char **output,
			 struct error *err)
{
	struct list lines = LIST_OF(".section .note.GNU-stack, \"\"; .text\n"
				    ".weak " BRIDGE_ENTRY "\n1: adrp x17, :got:" BRIDGE_ENTRY "\n"
				    "ldr x17, [x17, :got_lo12:" BRIDGE_ENTRY "]; br x17\n");

	LIST_EACH (const char, name, *exports)
		list_add(
			&lines,
			format(".global %1$s; .type %1$s, %%function\n%1$s: mov w16, %2$zu; b 1b\n",
			       name, first++));
	return compile(
		writer->assembly, library,
		format("-x assembler -shared -nostdlib -Wl,--default-symver,-soname,%s %s -o",
		       library->soname, PRODUCT_INPUT),
		text_join(&lines, ""), output, err);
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

static int add_library(struct writer *writer, const struct library *library, struct error *err)
{
	const struct assembly *assembly = writer->assembly;
	const char *stand_in = path_join(TOOLS_STAND_INS, library->soname), *output;
	struct list exports, signatures = {0};
	struct glue_library *entry = NEW(struct glue_library);

	if (read_library(writer, library, &exports, &signatures, err) < 0 ||
	    make_stand_in(writer, library, &exports, writer->functions.count, &output, err) < 0 ||
	    place_file(assembly, stand_in, output, err) < 0)
		return -1;

	struct elf_file original = map_original(assembly, library), archive = {0};

	if (after_prefix(library->soname, "libcudart."))
		archive =
			map_inside(assembly, path_join(library->toolkit, "lib/libcudart_static.a"));
	LIST_EACH (const char, name, exports)
		add_function(writer, name, signature_of(&signatures, name))->static_size =
			static_size_of(&archive, name);
	if (equal(library->soname, "libcuda.so.1"))
		add_lookup_forms(writer, &signatures);
	*entry =
		(struct glue_library){add_text(writer, library->soname), add_text(writer, stand_in),
				      add_text(writer, library->twin), hash_of_code(&original)};
	list_add(&writer->libraries, entry);
	elf_file_close(&original);
	elf_file_close(&archive);
	/* A box that only runs tests need not hold the target's build. */
	if (library->twin && !entry->identity)
		return place_file(assembly, format("%s/lib/%s", library->toolkit, library->soname),
				  output, err);
	return 0;
}

static char *append_all(char *end, const struct list *items, size_t size)
{
	LIST_EACH (const void, item, *items)
		end = mempcpy(end, item, size);
	return end;
}

static int write_glue(const struct writer *writer, struct error *err)
{
	const struct glue head = {(uint32_t)writer->libraries.count,
				  (uint32_t)writer->functions.count, (uint32_t)writer->types.count,
				  writer->newest_version};
	size_t size = sizeof(head) + head.library_count * sizeof(struct glue_library) +
		      head.function_count * sizeof(struct glue_function) +
		      head.type_count * sizeof(struct glue_type) + writer->text_size;
	char *data = allocate(size), *end = mempcpy(data, &head, sizeof(head));

	end = append_all(end, &writer->libraries, sizeof(struct glue_library));
	end = append_all(end, &writer->functions, sizeof(struct glue_function));
	end = append_all(end, &writer->types, sizeof(struct glue_type));
	LIST_EACH (const char, text, writer->texts)
		end = stpcpy(end, text) + 1;
	return place(writer->assembly, TOOLS_GLUE, data, size, err);
}

int gpu_libraries_install(const struct assembly *assembly, struct error *err)
{
	struct writer writer = {.assembly = assembly};
	struct list libraries = {0};

	if (!box_layer_in_role(assembly->box, GPU_EMULATOR_ROLE))
		return 0;
	add_text(&writer, "");
	if (libraries_find(assembly->box, assembly->root, &libraries, err) < 0)
		return -1;
	LIST_EACH (const struct library, library, libraries)
		if (add_library(&writer, library, err) < 0)
			return -1;
	if (writer.functions.count >= FIRST_THUNK)
		return fail(err,
			    "--gpu: the box's libraries have more than %d functions\n"
			    "give fewer of them a twin",
			    FIRST_THUNK);
	return write_glue(&writer, err);
}
