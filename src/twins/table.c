/* Writing the dispatcher's table. */
#include "twins/products.h"
#include "wrappers/protocol/gpu_glue.h"
#include "wrappers/protocol/tools.h"

struct writer {
	int root;
	struct list texts;
	size_t size; /* of the file so far */
};

static table_text add_text(struct writer *writer, const char *text)
{
	size_t offset = writer->size;

	if (!text || !*text)
		return 0;
	list_add(&writer->texts, text);
	writer->size += strlen(text) + 1;
	return (table_text)offset;
}

/* The first folder of the layer that holds that loader for `arch`, or NULL. */
static const char *find_libraries(int root, const struct layer *layer, const struct arch *arch,
				  const char *loader)
{
	const char *const folders[] = {format("usr/lib/%s", arch->triplet),
				       format("lib/%s", arch->triplet), "lib64", "usr/lib64",
				       "lib"};

	TABLE_EACH (folder, folders) {
		const char *path = path_join(layer_place(layer), *folder);
		char resolved[PATH_MAX];

		if (inroot_resolve(root, path, resolved) == 0 &&
		    faccessat(root, path_join(resolved + 1, loader), F_OK, 0) == 0)
			return format("%s", resolved);
	}
	return NULL;
}

static int link_preloads(int root, const char *folder, struct error *err)
{
	static const char *const libraries[] = {TOOLS_SHIM, TOOLS_OBSERVER, TOOLS_FRONT_END};

	TABLE_EACH (library, libraries)
		if (linkat(root, *library + 1, root, path_join(folder + 1, path_base(*library)),
			   0) < 0 &&
		    errno != EEXIST)
			return fail_errno(err, "cannot put %s in %s", path_base(*library), folder);
	return 0;
}

static bool takes_options(int root, const char *loader)
{
	AUTO_CLOSE int fd = inroot_open(root, loader, O_RDONLY | O_NONBLOCK);
	size_t size;
	const char *data = fd < 0 ? NULL : fd_read(fd, 1 << 24, &size);

	return data && memmem(data, size, "--inhibit-cache", strlen("--inhibit-cache")) &&
	       memmem(data, size, "--argv0", strlen("--argv0"));
}

static int add_runtime(struct writer *writer, const struct pair *pair,
		       const struct program *program, struct table_entry *entry, struct error *err)
{
	const struct arch *arch = program->arch;
	bool is_twin = program->kind == PROGRAM_NATIVE;
	bool is_musl = is_twin && after_prefix(path_base(program->interpreter), "ld-musl");
	const struct layer *layer = is_twin ? pair->twin_runtime : pair->runtime;
	const char *loader = is_musl ? path_base(program->interpreter) : arch->loader;
	const char *folder = find_libraries(writer->root, layer, arch, loader);
	struct table_runtime *runtime = is_twin ? &entry->twin_runtime : &entry->runtime;

	if (!folder)
		return fail(
			err,
			"%s: layer '%s' has no %s, which %s needs to run\n"
			"set 'runtime' to a layer with the C library for %s, such as system-twins",
			layer_where(layer, NULL), layer->name, loader, pair->path, arch->name);
	runtime->loader = add_text(writer, path_join(folder, loader));
	runtime->libraries = add_text(
		writer, is_musl ? format("%s:%s/usr/lib", folder, layer_place(layer)) : folder);
	if (!is_twin)
		return 0;
	entry->has_plain_loader = !takes_options(writer->root, path_join(folder, loader));
	return link_preloads(writer->root, folder, err);
}

static int add_entry(struct writer *writer, const struct pair *pair, struct table_entry *entry,
		     struct error *err)
{
	AUTO_CLOSE int fd = openat(writer->root, pair->path + 1, O_RDONLY | O_CLOEXEC);
	struct program program, twin = {0};
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || program_read(fd, &program) < 0 ||
	    (pair->twin && program_read_at(writer->root, pair->twin + 1, &twin) < 0))
		return fail_errno(err, "cannot read %s or its twin", pair->path);
	entry->size = (uint64_t)status.st_size;
	entry->mtime = status.st_mtime;
	entry->head_hash = hash_of(program.head, program.head_size);
	entry->content_hash = hash_of_file(fd);
	entry->path = add_text(writer, pair->path);
	entry->twin = add_text(writer, pair->twin);
	entry->emulate_if = add_text(writer, text_join(&pair->emulate_if, "|"));
	entry->traits = pair->traits;
	entry->fact = add_text(writer, pair->fact);
	entry->note = add_text(writer, pair->note);
	entry->package = add_text(writer, pair->origin ? pair->origin->package : NULL);
	entry->version = add_text(writer, pair->origin ? pair->origin->version : NULL);
	entry->parts = add_text(writer, text_join(&pair->parts, "\n"));
	entry->is_open = pair_is_open(pair);
	if (pair->runtime && program.interpreter[0] &&
	    add_runtime(writer, pair, &program, entry, err) < 0)
		return -1;
	return twin.interpreter[0] ? add_runtime(writer, pair, &twin, entry, err) : 0;
}

static int add_bridge(struct writer *writer, const struct box *box, struct table *table,
		      struct error *err)
{
	const struct layer *qemu = box_layer_in_role(box, GPU_EMULATOR_ROLE);
	struct list folders = {0};

	if (!qemu)
		return 0;

	const struct layer *named =
		layer_text(qemu, "runtime") ? box_layer(box, layer_text(qemu, "runtime")) : NULL;
	const char *own = find_libraries(writer->root, named ? named : qemu, arch_host(),
					 arch_host()->loader);

	if (!own)
		return fail(err,
			    "%s: layer '%s' has no %s, which its qemu needs to run\n"
			    "give it glibc for x86_64",
			    layer_where(qemu, NULL), qemu->name, arch_host()->loader);
	LIST_ADD(&folders, TOOLS_GPU, path_join(layer_place(qemu), "lib"), own);
	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer_text(layer, "role"), GPU_ROLE))
			LIST_ADD(&folders, layer_place(layer),
				 path_join(layer_place(layer), "lib"));
	table->gpu_emulators = add_text(writer, emulator_folder(qemu));
	table->gpu_runtime.loader = add_text(writer, path_join(own, arch_host()->loader));
	table->gpu_runtime.libraries = add_text(writer, text_join(&folders, ":"));
	return 0;
}

static table_text add_place(struct writer *writer, const struct layer *layer)
{
	return add_text(writer, layer ? layer_place(layer) : NULL);
}

int table_write(const struct box *box, const char *name, const struct list *pairs, int root,
		struct error *err)
{
	size_t fixed = sizeof(struct table) + pairs->count * sizeof(struct table_entry);
	struct writer writer = {.root = root, .size = fixed};
	struct table *table = allocate(fixed);

	table->view = add_text(&writer, name);
	table->sysroot = add_text(&writer, box->sysroot);
	table->wine = add_text(&writer, box_text(box, "wine"));
	table->emulators = add_place(&writer, box_layer_in_role(box, "emulator"));
	table->tuned_emulators = add_place(&writer, box_layer_in_role(box, TUNED_EMULATOR_ROLE));
	if (add_bridge(&writer, box, table, err) < 0)
		return -1;
	LIST_EACH (const struct pair, pair, *pairs)
		if (add_entry(&writer, pair, &table->entries[table->count++], err) < 0)
			return -1;

	char *data = allocate(writer.size), *end = mempcpy(data, table, fixed);
	AUTO_CLOSE int fd = openat(root, &TOOLS_TABLE[1],
				   O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);

	LIST_EACH (const char, text, writer.texts)
		end = stpcpy(end, text) + 1;
	if (fd < 0 || fd_write(fd, data, writer.size) < 0)
		return fail_errno(err, "cannot write the table of twins");
	return 0;
}
