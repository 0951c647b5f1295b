#include "view/layers.h"

const char *path_in_view(int root, const char *path)
{
	char resolved[PATH_MAX];

	return inroot_resolve(root, path, resolved) < 0 ? path : format("%s", resolved);
}

/* Where in its own tree the layer has the view's `path`, or NULL. It may have lib/ where the view
 * has usr/lib/. */
static const char *own_path(const struct unpacked_layer *layer, int root, const char *path)
{
	const char *mount = layer->layer->mount;
	const char *below = path_below(path, path_in_view(root, mount));
	const char *unmerged = below ? after_prefix(below, "usr/") : NULL;
	struct stat status;

	if (layer->layer->is_private || !below)
		return NULL;
	if (lstat(path_join(layer->tree, below), &status) == 0)
		return below;
	if (!unmerged || lstat(path_join(layer->tree, unmerged), &status) < 0)
		return NULL;
	return equal(path_in_view(root, path_join(mount, unmerged)), path_in_view(root, path))
		       ? unmerged
		       : NULL;
}

struct list layers_providing(const struct list *layers, int root, const char *path)
{
	struct list found = {0};

	LIST_EACH (const struct unpacked_layer, layer, *layers)
		if (own_path(layer, root, path))
			list_add(&found, layer);
	return found;
}

/* N of 2.N, from the text that the library prints when it is run; 0 if it has none. */
static unsigned glibc_minor(const struct unpacked_layer *layer, int root, const char *path)
{
	static const char mark[] = "release version 2.";
	AUTO_CLOSE int tree = open(layer->tree, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int fd = inroot_open(tree, own_path(layer, root, path), O_RDONLY);
	size_t size = 0;
	const char *data = fd < 0 ? NULL : fd_read(fd, 64 << 20, &size);
	const char *found = data ? memmem(data, size, mark, strlen(mark)) : NULL;

	return found ? (unsigned)strtoul(found + strlen(mark), NULL, 10) : 0;
}

static void report_change(const struct layer *layer, unsigned old, unsigned new)
{
	const char *effect =
		new > old ? format("what is built here may not load where glibc is older than 2.%u",
				   new)
			  : "the box's own programs may not load with it";

	notice("%s: layer '%s' %s the box's glibc from 2.%u to 2.%u, and %s\n"
	       "to keep 2.%u, take the layer's packages from the box's own suite, or leave glibc out of it",
	       layer_where(layer, NULL), layer->name, new > old ? "raises" : "lowers", old, new,
	       effect, old);
}

void report_glibc_change(const struct box *box, const struct list *layers, int root)
{
	const char *const folders[] = {format("usr/lib/%s", box->arch->triplet),
				       format("lib/%s", box->arch->triplet), "lib64", "lib"};
	const char *sysroot = *box->sysroot ? box->sysroot : "/";
	unsigned current = 0;

	LIST_EACH (const struct unpacked_layer, layer, *layers) {
		TABLE_EACH (folder, folders) {
			const char *path = path_join(
				path_in_view(root, path_join(sysroot, *folder)), "libc.so.6");
			unsigned minor =
				own_path(layer, root, path) ? glibc_minor(layer, root, path) : 0;

			if (minor && current && minor != current)
				report_change(layer->layer, current, minor);
			if (minor)
				current = minor;
		}
	}
}

static bool offers_libraries(const struct unpacked_layer *layer, const struct arch *arch)
{
	const char *folder = equal(layer->layer->source, "conda")
				     ? path_join(layer->tree, "lib")
				     : format("%s/usr/lib/%s", layer->tree, arch->triplet);

	LIST_EACH (const char, name, tree_names(AT_FDCWD, folder))
		if (text_matches(name, "lib*.so"))
			return true;
	return false;
}

void report_debian_libraries(const struct box *box, const struct list *layers)
{
	const char *policy = box_text(box, "policy");

	LIST_EACH (const struct unpacked_layer, each, *layers) {
		const struct layer *layer = each->layer;

		if (!policy || layer->is_shipped || layer->is_private ||
		    !offers_libraries(each, box->arch))
			continue;
		if (after_prefix(policy, "musl") && text_matches(layer->source, "apt|conda"))
			notice("%s: layer '%s' has libraries for glibc, which are of no use to what is built for %s\n"
			       "build such a library in the box",
			       layer_where(layer, NULL), layer->name, policy);
		else if (equal(layer->source, "apt"))
			notice("%s: layer '%s' has Debian's libraries, which may need a newer glibc than %s has; "
			       "programs then do not link with them, and wheels cannot bundle them\n"
			       "take such a library from conda-forge, as conda:NAME, or build it in the box",
			       layer_where(layer, NULL), layer->name, policy);
	}
}
