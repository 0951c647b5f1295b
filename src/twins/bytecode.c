/* Debian compiles Python's files in a package's script, and conda leaves out most of them. Without
 * bytecode each start of pip compiles hundreds of files anew. The twin compiles them here. */
#include "base/digest.h"
#include "twins/products.h"
#include "wrappers/protocol/probes.h"
#include "wrappers/rules/family.h"

#define RARELY_IMPORTED "test|tests|idlelib|turtledemo|lib2to3|tkinter|__pycache__"

struct search {
	const char *folder, *tag;
	const char *identity; /* of what compiles */
	struct list products;
};

/* PEP 552: the magic number, flags, and unless the flags announce a hash, time and size. */
static bool has_bytecode(const struct tree_entry *source, const char *name)
{
	AUTO_CLOSE int fd = inroot_open(source->dir, name, O_RDONLY | O_NONBLOCK);
	uint32_t head[4];

	return fd >= 0 && read(fd, head, sizeof(head)) == sizeof(head) &&
	       (head[1] || (head[2] == (uint32_t)source->status.st_mtime &&
			    head[3] == (uint32_t)source->status.st_size));
}

static int add_source(const struct tree_entry *entry, void *context, struct error *err)
{
	struct search *search = context;

	(void)err;
	if (S_ISDIR(entry->status.st_mode) && text_matches(entry->name, RARELY_IMPORTED))
		return TREE_SKIP;
	if (!S_ISREG(entry->status.st_mode) || !has_suffix(entry->name, ".py"))
		return 0;

	const char *name =
		format("__pycache__/%.*s.%s.pyc", (int)(strlen(entry->name) - strlen(".py")),
		       entry->name, search->tag);
	const char *path = path_join(search->folder, entry->path);
	AUTO_CLOSE int fd = openat(entry->dir, entry->name, O_RDONLY | O_CLOEXEC);
	struct digest digest = digest_start();

	digest_add_text(&digest, search->identity);
	digest_add_text(&digest, path);
	if (has_bytecode(entry, name) || fd < 0 || digest_add_fd(&digest, fd) < 0)
		return 0;
	list_add(&search->products, MAKE(struct product, path_join(path_folder(path), name),
					 digest_finish(&digest), .arguments = LIST_OF(path)));
	return 0;
}

/* Its own, and those of wheel layers for its version that lie apart. */
static struct list folders_of(const struct box *box, const char *interpreter, const char *version)
{
	struct list folders = LIST_OF(python_library(interpreter));

	if (equal(path_folder(interpreter), format("%s/usr/bin", box->sysroot)))
		list_add(&folders, format("%s/usr/lib/python3/dist-packages", box->sysroot));
	LIST_EACH (const struct layer, layer, box->layers)
		if (equal(layer->source, "wheel") && equal(layer_text(layer, "python"), version) &&
		    text_matches(layer_place(layer), "/opt/*"))
			list_add(&folders, layer_place(layer));
	return folders;
}

static int compile(const struct assembly *assembly, const struct pair *pair, struct error *err)
{
	const char *version = after_prefix(path_base(pair->path), "python");
	struct list command = LIST_OF(TOOLS_DISPATCHER, TOOL_OPTION, pair->path, "-I", "-S", "-B",
				      TOOLS_PYTHON, "compile");
	struct search search = {
		.tag = format("cpython-%s", text_replace(text_replace(version, ".", ""), "t", "")),
		.identity = format("%s %s", pair->twin_digest,
				   digest_of_file(assembly->root, &TOOLS_PYTHON[1])),
	};

	LIST_EACH (const char, folder, folders_of(assembly->box, pair->path, version)) {
		AUTO_CLOSE int fd = inroot_open(assembly->root, folder, O_PATH | O_DIRECTORY);

		search.folder = folder;
		if (fd >= 0 && tree_walk(fd, ".", add_source, &search, err) < 0)
			return -1;
	}
	return products_provide(assembly, &search.products, &command,
				format("%s has no bytecode, so it will start slowly", pair->path),
				err);
}

int bytecode_compile(const struct assembly *assembly, struct error *err)
{
	LIST_EACH (const struct pair, pair, *assembly->pairs)
		if (pair->twin && text_matches(path_base(pair->path), PYTHON_NAMES) &&
		    compile(assembly, pair, err) < 0)
			return -1;
	return 0;
}
